"""Search, drafting and the prefix loop. Knows models by protocol only."""
