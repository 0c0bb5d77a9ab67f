"""Which of the two packages this code came in: the server's, or the light client."""

PACKAGE = __name__.partition(".")[0]
IS_LIGHT = PACKAGE == "elicit_client"
# What to type, for the hints that name a command.
NAME = "elicit-client" if IS_LIGHT else "elicit"
