"""`pageai export`: recorded calls as plain Playwright code."""
