"""Workers import this, so it needs only the standard library."""


class UnavailableError(Exception):
    """A set-up or a meter lacks a program or a capability."""
