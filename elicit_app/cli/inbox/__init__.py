"""Answering in a terminal. Replies are read by `elicit_app.schema`, as they are in the browser."""
