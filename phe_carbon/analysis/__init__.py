"""From results and published tables to answers. Nothing here measures or draws."""
