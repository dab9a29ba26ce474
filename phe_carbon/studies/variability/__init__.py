"""The main paper's repeated cycles (Table 18), and its power calibration (Table 6)."""
