"""Translating text: sentence breaking, spans that must survive, and the text stream."""
