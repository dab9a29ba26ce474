"""One folder for each study: its cases, the code that they time, its analysis and its claims.

Workers in other environments import these packages, so each `__init__` stays empty.
"""
