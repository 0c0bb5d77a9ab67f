"""Where files' bytes are kept, and what the bytes say of themselves. Nothing here uses the database."""
