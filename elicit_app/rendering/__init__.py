"""Safe HTML for text and cards."""
