"""A made-up channel, to show that a package and a line of settings are all that one takes."""
