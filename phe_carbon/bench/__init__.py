"""The harness. It times any case and knows no scheme."""
