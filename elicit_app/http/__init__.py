"""How a request gets to a view, and how a failure gets back."""
