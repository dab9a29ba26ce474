"""Damie, Pop and Posthuma: encrypted machine learning."""
