"""Translating speech: audio in, voice activity, recognition and the interpreter."""
