"""Tools for what lies behind the page. Each toolkit is read-only unless told otherwise."""
