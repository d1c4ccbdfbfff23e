"""Real `crowdwise serve` processes for tests."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from urllib.parse import urlsplit

import httpx
from django.db import connection

CROWDWISE = [sys.executable, "-m", "crowdwise"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=20):
    """Return the first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def test_database_environment():
    """Variables that point a command at the database that this test process uses."""
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return {"DATABASE_URL": f"sqlite:///{name}"}
    return {"DATABASE_URL": urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()}


test_database_environment.__test__ = False


class Server:
    def __init__(self, environment, *options):
        self.environment = os.environ | environment
        self.options = options
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.log.close()

    def command(self):
        return [*CROWDWISE, "serve", "--port", str(self.port), *self.options]

    def start(self, wait=True):
        self.process = subprocess.Popen(
            self.command(), env=self.environment, stdout=self.log, stderr=self.log, start_new_session=True
        )
        if wait:
            self.wait_until_up()

    def wait_until_up(self):
        eventually(self._is_up, seconds=90)

    def kill(self):
        """kill -9, workers included."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def output(self):
        return os.pread(self.log.fileno(), 10**7, 0).decode()

    def _is_up(self):
        assert self.process.poll() is None, self.output()
        try:
            return httpx.get(f"{self.url}/healthz", verify=False).status_code == 200
        except httpx.TransportError:
            return False
