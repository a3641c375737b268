"""The host's key and the server's own certificate, which only their owner can read."""

import ipaddress
import os
import re
import secrets
from datetime import UTC, datetime, timedelta
from pathlib import Path

from earspan.errors import InputError
from earspan.saving import write_whole

_LEAST_OPEN_KEY = 16  # characters, where others can connect and so guess
_VALID_DAYS = 365


def _write_private(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)  # its replacement takes this mode over
    write_whole(path, content)


def host_key(folder: Path, *, reachable: bool) -> tuple[str, bool]:
    """And whether it has just been made."""
    file, key = folder / "key", os.environ.get("EARSPAN_KEY", "").strip()
    key = key or (file.read_text(encoding="utf-8").strip() if file.exists() else "")
    if not key:
        _write_private(file, (key := secrets.token_urlsafe(24)).encode())
        return key, True
    if not re.fullmatch(r"[!-~]+", key):
        raise InputError("the key has a space or a letter outside ASCII; set another EARSPAN_KEY")
    if reachable and len(key) < _LEAST_OPEN_KEY:
        raise InputError(f"others could guess so short a key; give it {_LEAST_OPEN_KEY} characters")
    return key, False


def own_certificate(folder: Path, address: str) -> Path:
    """It is kept while it fits, so that a browser's warning need be passed only once."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    file, now = folder / f"certificate-{address}.pem", datetime.now(UTC)
    if (
        file.exists()
        and file.stat().st_size
        and now.timestamp() - file.stat().st_mtime < (_VALID_DAYS - 7) * 86_400
    ):
        return file
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Earspan")
    addresses = (x509.IPAddress(ipaddress.ip_address(one)) for one in {address, "127.0.0.1"})
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=_VALID_DAYS))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost"), *addresses]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    _write_private(file, secret + certificate.public_bytes(pem))
    return file
