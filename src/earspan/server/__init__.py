"""Rooms, their pages, and the HTTP and WebSocket APIs."""
