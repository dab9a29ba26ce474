"""Whole jobs, run for real, to set beside what the advisor predicts."""
