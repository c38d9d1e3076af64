"""The one error that users are meant to read."""


class Refusal(Exception):
    """Input that cannot be analysed. The message names the cause and, where there is one, the way forward."""
