"""Files and rooms on the workers of a Ray cluster."""
