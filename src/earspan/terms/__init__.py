"""Glossaries: their files, finding their terms in a source and a translation, and placing them."""
