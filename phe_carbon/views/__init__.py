"""Figures, tables, widgets and the report. Data in, picture out."""
