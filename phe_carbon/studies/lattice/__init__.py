"""Kupcova et al. (2025): PHE against BFV and CKKS."""
