"""Constituency trees of the targets, and the chunks that SynST learns from them."""
