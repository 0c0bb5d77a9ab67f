"""What a question shows, described once for every surface. No Django."""
