"""The real app in a process of its own, on a free loopback port."""

import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

CLI = Path(__file__).parents[1] / "cli.py"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port, process):
    for _ in range(1200):
        assert process.poll() is None, "it stopped before it listened"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise TimeoutError(port)


class Server:
    def __init__(self, workspace, *options, command=(sys.executable, CLI)):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [
            *command,
            "app",
            "--no-browser",
            f"--port={self.port}",
            f"--workspace={workspace.root}",
            *options,
        ]

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        wait_for_port(self.port, self.process)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
