"""Proofs and shared keys: tallies that nobody has to trust. docs/protocols.md has the equations."""
