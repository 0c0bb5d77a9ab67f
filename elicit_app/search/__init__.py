"""Finding questions and messages by their words. The index follows the event log: no write waits for it."""
