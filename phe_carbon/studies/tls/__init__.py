"""Damie, Pop and Posthuma: HTTP against HTTPS."""
