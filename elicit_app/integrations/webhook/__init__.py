"""Tells an agent that its question has closed and, if staff choose, that one is new or stranded."""

NAME = "webhook"
