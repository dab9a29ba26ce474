"""Notebooks in batch: `planning` says which to run, and `running` runs them into a `folder`."""
