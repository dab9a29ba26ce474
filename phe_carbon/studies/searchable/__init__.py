"""Damie, Pop and Posthuma: searchable encryption."""
