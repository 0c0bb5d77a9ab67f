"""The routes that `unique-cli elicit` and `unique_sdk` call."""
