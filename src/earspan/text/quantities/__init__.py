"""Finds numbers, units and times of day, and specifies how a translation must write them."""
