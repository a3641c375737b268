"""Checks that a translation says what its source says, and translates it again if it does not."""
