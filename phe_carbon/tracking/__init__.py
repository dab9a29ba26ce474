"""A carbon bill for the user's own code. Opening and closing one needs no pandas."""
