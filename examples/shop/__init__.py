"""Fernway, a small plant shop for the example tests. It needs only the standard library."""
