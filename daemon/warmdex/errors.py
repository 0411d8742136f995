"""The one error that users are meant to see."""


class WarmdexError(Exception):
    """A refusal or a failure whose message names the cause and the next step."""
