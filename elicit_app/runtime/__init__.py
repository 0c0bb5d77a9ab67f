"""What a server process runs on: its thread pool, its hub of events, waits and metrics."""
