"""Proofs and shared keys: tallies that nobody has to trust. docs/protocols.md has the equations."""

from phe.protocols import storing as storing  # so that `dumps` and `loads` know these kinds
