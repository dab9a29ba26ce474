"""From LightPHE to `phe`, one change at a time."""
