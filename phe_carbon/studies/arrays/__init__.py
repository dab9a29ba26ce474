"""`phe`'s arrays, files, curves and cores."""
