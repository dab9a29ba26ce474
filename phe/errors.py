"""What `phe` raises. No message holds a plaintext or a secret."""


class Error(ValueError):
    """Bad input, a damaged file or a result that cannot be trusted."""


class UnsupportedOperationError(Error):
    """The scheme, or the packing, cannot do this."""


class CapacityError(Error):
    """A value or its bound does not fit."""


class KeyMismatchError(Error):
    """The ciphertext belongs to another key."""


class PositionError(Error, IndexError):
    """An index that the array does not have."""


class InsecureKeyWarning(UserWarning):
    """The key gives less than 112 bits of security, or is deterministic."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Error(message)
