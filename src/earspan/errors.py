"""Errors that the caller can fix. Each message is one line with the cause and the fix."""


class EarspanError(Exception):
    """Base of every error raised for bad input or a missing resource."""


class LanguageError(EarspanError):
    """A language is unknown, or no model covers it."""


class ModelError(EarspanError):
    """A model cannot be downloaded, read, converted or stored."""


class InputError(EarspanError):
    """Text, audio, a file or an option cannot be used as given."""


class ClusterError(EarspanError):
    """A cluster cannot be reached, or has no worker."""


class GlossaryWarning(UserWarning):
    """A glossary file was loaded, but some of its rows were left out or merged."""


def first_line(error: BaseException) -> str:
    """What a library's exception says, short enough to quote inside one of ours."""
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[0][:200].rstrip(".")
