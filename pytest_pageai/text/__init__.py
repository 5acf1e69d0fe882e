"""Text rules that need no browser: placeholders, secrets, URLs."""
