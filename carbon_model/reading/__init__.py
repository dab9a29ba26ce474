"""Reads tables, numbers and times as people save them. Ambiguity is an error, never a guess."""
