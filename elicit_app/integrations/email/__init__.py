"""Tells a person by mail that questions wait. A mail answers nothing."""

NAME = "email"
