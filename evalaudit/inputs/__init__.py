"""Files and frames to one typed, aligned table."""
