"""Patterson, Buchanan and Turino (2025): the energy of post-quantum key generation."""
