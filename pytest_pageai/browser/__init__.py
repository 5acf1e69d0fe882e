"""What we know about a page: its view, its elements and what actions did to it."""
