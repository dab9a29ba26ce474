"""Ballots with proofs, beside ElectionGuard."""
