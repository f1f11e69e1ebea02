"""The real app in a process of its own on a free loopback port, and a client for its editor. Tests use them too."""

import json
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from http.client import HTTPConnection, HTTPResponse
from typing import Any, Self
from uuid import uuid4

from benchmarks.common import CLI
from core.store.workspace import Workspace


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    for _ in range(2400):
        assert process.poll() is None, "it stopped before it listened"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise TimeoutError(port)


class Server:
    def __init__(
        self, workspace: Workspace, *options: str, command: Sequence[object] = (sys.executable, CLI), **popen: Any
    ) -> None:
        self.port, self.popen = free_port(), popen
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [
            *map(str, command),
            "app",
            "--no-browser",
            f"--port={self.port}",
            f"--workspace={workspace.root}",
            *options,
        ]

    def start(self) -> None:
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL, **self.popen)
        wait_for_port(self.port, self.process)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def request(
        self, method: str, path: str, body: str | None = None, headers: Mapping[str, str] | None = None
    ) -> HTTPResponse:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, headers or {})
        return connection.getresponse()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class EditorClient:
    """It says what the editor's script says."""

    def __init__(self, server: Server, sheet_id: str, token: str = "") -> None:
        self.server, self.path, self.headers = (
            server,
            f"/desk/sheets/{sheet_id}/exchange",
            {"Cookie": f"contourdesk={token}"},
        )
        self.revision: int | None = None
        self.cards: list[dict[str, Any]] = []
        self.acknowledged: list[str] = []

    def exchange(self, *actions: dict[str, Any], wants_cards: bool = True) -> dict[str, Any]:
        keyed = [action | {"key": uuid4().hex} for action in actions]
        showing = self.cards[bool(actions)]["fault"] if len(self.cards) > 1 else None
        message = json.dumps(
            {"actions": keyed, "revision": self.revision, "showing": showing, "wantsCards": wants_cards}
        )
        reply: dict[str, Any] = json.load(self.server.request("POST", self.path, message, self.headers))
        if "problem" not in reply:
            self.revision = reply["progress"]["revision"]
            self.cards = reply["cards"] if wants_cards else self.cards[1:]
            self.acknowledged += [] if reply["refusals"] else [action["key"] for action in keyed]
        return reply

    def accept(self, wants_cards: bool = True) -> dict[str, Any]:
        card = self.cards[0]
        action = {"action": "accept", "fault": card["fault"], "proposal": card["proposals"][0]["id"]}
        return self.exchange(action, wants_cards=wants_cards)
