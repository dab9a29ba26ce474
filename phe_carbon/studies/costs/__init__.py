"""The steps that a job is made of, each timed alone, for the advisor."""
