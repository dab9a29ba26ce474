"""A job, its predicted cost, and the ranking of the schemes that can do it."""
