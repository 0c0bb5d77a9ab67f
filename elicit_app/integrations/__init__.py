"""A package for each channel. They implement `core.channels.Channel`; see docs/how-to/channel.md."""
