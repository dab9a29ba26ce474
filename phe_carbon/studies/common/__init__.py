"""What several studies share: shorthand for cases, adapters to libraries, ratios and claims."""
