"""Panels that work in a browser without Python: the model is printed as JavaScript."""
