"""Someone who waits in the lobby without sending a byte, behind a proxy that closes idle sockets."""

import json
import socket
import time

from websockets.sync.client import connect

from tests.faults.proxy import Proxy
from tests.support.designs import design
from tests.support.visitors import Visitor


def wait_in_silence(installation, server, idle_seconds, seconds):
    """Raises if the socket does not last, or its owner has lost their place."""
    with Proxy(server, idle_seconds=idle_seconds) as proxy:
        _, join_url = installation.launch(design(), 2, "--url", proxy.url)
        page = Visitor(join_url)
        page.close()
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in page.cookies.items())}
        address = proxy.url.replace("http", "ws") + page.boot["socket"]
        with (
            connect(address, additional_headers=headers, ping_interval=None) as silent,
            socket.create_connection(("127.0.0.1", proxy.port), timeout=5) as control,
        ):
            silent.send(json.dumps({"type": "join", "ticket": page.boot["ticket"], "consent": True}))
            time.sleep(seconds)
            assert control.recv(1) == b"", "the proxy closes no idle socket, so this proves nothing"
            second = Visitor(join_url).join()
            while json.loads(silent.recv(30)).get("screen") != "round":
                pass
            second.close()
