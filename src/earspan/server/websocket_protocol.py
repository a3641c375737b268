"""Flow control for WebSockets that keeps their keepalive working.

uvicorn stops reading a socket while the application has an unread message. Pings and pongs then
wait behind the data, and either side closes a healthy connection on its ping timeout.
"""

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from earspan.server import limits
from earspan.server.guard import is_public_path

_MESSAGE_OVERHEAD_BYTES = 300  # of the objects that hold a queued message


class ReadAheadProtocol(WebSocketsSansIOProtocol):
    """Reads up to `limits.READ_AHEAD_BYTES` from a speaker, and only then blocks the sender."""

    _queued_bytes = 0  # received since the queue was last empty
    _peer_was_active = False  # since the last ping timeout

    def data_received(self, data: bytes) -> None:
        self._peer_was_active = True
        super().data_received(data)

    def send_receive_event_to_app(self) -> None:
        if self.queue.empty():
            self._queued_bytes = 0
        self._queued_bytes += sum(map(len, self.frames)) + _MESSAGE_OVERHEAD_BYTES
        super().send_receive_event_to_app()
        is_authenticated = self.handshake_complete and not is_public_path(self.scope["path"])
        if self.read_paused and is_authenticated and self._queued_bytes < limits.READ_AHEAD_BYTES:
            self.read_paused = False
            self.transport.resume_reading()

    def keepalive_timeout(self) -> None:
        """Close only after a whole timeout in which the socket was read and nothing arrived."""
        if self.ping_timeout and (self.read_paused or self._peer_was_active):
            self._peer_was_active = self.read_paused
            self.pong_timer = self.loop.call_later(self.ping_timeout, self.keepalive_timeout)
        else:
            super().keepalive_timeout()
