"""Jobs on whole files."""
