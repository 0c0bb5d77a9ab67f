"""Shows a person their questions in a direct message on Slack, and takes the simple answers there."""

NAME = "slack"
