"""Shows a person their questions in Telegram, and takes the simple answers there."""

NAME = "telegram"
