"""Tells an agent that its question has closed."""
