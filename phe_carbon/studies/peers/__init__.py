"""`phe` beside the other libraries."""
