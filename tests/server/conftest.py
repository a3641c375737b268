import os
import shutil

import pytest
from commands import write_wav
from long_jobs import wait_until
from playwright.sync_api import sync_playwright
from serving import Server


@pytest.fixture(scope="package")
def shared_server(t5, whisper, tmp_path_factory):
    options = ["--from", "en", "--to", "de,fr,en", "--speak", "--threads", "2"]
    with Server(tmp_path_factory.mktemp("server") / "data", *options) as running:
        yield running
        log = running.log.read_text()
    assert "failed" not in log, log
    assert "Traceback" not in log, log


@pytest.fixture
def server(shared_server):
    """A talk outlives its connection until its backlog is done, and counts as load until then."""
    wait_until(lambda: shared_server.get_metric("talks") == 0)
    return shared_server


@pytest.fixture(scope="module")
def browser(tmp_path_factory, talk):
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium")
    recording = write_wav(tmp_path_factory.mktemp("browser") / "talk.wav", talk)
    options = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={recording}%noloop",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=options, chromium_sandbox=not as_root
        )
