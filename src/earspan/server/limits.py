"""What one client may ask of the server. docs/server.md states each."""

from earspan.errors import EarspanError

BODY_BYTES, GLOSSARY_BYTES, MESSAGE_BYTES = 2_000_000, 10_000_000, 1_000_000
READ_AHEAD_BYTES = 32_000_000  # of a speaker's messages that are not yet processed
TEXT_CHARACTERS, TEXTS = 200_000, 5_000
TYPED_CHARACTERS = 10_000  # in a message
COMPARED_CHARACTERS = 300
TERMS = 50_000
STORED_ROOMS = STORED_GLOSSARIES = 1_000
LISTENERS, VOICE_LISTENERS = 5_000, 200
CONNECTIONS = 6_000
WAITING_REQUESTS = 64
REQUESTS_A_SECOND, REQUEST_BURST = 500, 10_000  # from one address, which a whole hall may share
RATES_HZ = (8_000, 192_000)
SILENT_SPEAKER_SECONDS = 600


class Refusal(EarspanError):
    """With the HTTP status that says why."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
