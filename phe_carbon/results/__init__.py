"""The results table: its columns, reading, writing and statistics. It needs no other folder."""
