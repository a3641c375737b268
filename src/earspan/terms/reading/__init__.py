"""Reads glossary files as people have them."""
