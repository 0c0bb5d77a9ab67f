"""Installs the site as an app, and tells a person's devices of questions by Web Push."""

NAME = "push"
