"""Clients that misbehave, or say nothing, beside people who are taking part."""

import contextlib
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed

from crowdwise.server.worker import PING_SECONDS
from experiments.live import protocol
from tests.faults.checker import Shape
from tests.faults.faults import Faults
from tests.faults.play import Play
from tests.faults.silent_lobby import wait_in_silence
from tests.support.installations import Installation, Uvicorn, altered_server
from tests.support.servers import Server
from tests.support.visitors import Visitor

PING = json.dumps({"type": "ping"})
MESSAGE_TOO_BIG = 1009


def closing_code(join_url, frames, pause=0):
    visitor = Visitor(join_url)
    with contextlib.suppress(ConnectionClosed):
        for frame in frames:
            visitor.socket.send(frame)
            time.sleep(pause)
    with pytest.raises(ConnectionClosed) as closed:
        visitor.expect("nothing")
    return closed.value.rcvd and closed.value.rcvd.code


@pytest.mark.parametrize("kind", [Server, Uvicorn])
def test_a_client_that_floods_sends_junk_or_stops_reading_is_dropped_and_nobody_notices(tmp_path, kind):
    installation = Installation(tmp_path)
    server = installation.server(kind=kind)
    play = Play(installation, server.url, Shape(rounds=8), think=1)
    within_rate = [PING] * (protocol.MAX_UNREAD_FRAMES + 10), 0.7 / protocol.FRAMES_PER_SECOND
    clients = [
        (within_rate, {protocol.CLOSE_NOT_READING}),
        (([PING] * 5_000,), {protocol.CLOSE_FLOOD, None}),  # a reset can overtake the closing frame
        ((["not json"],), {protocol.CLOSE_JUNK}),
        (([b"\x00\xff"],), {protocol.CLOSE_JUNK}),
        (([json.dumps({"type": "websocket.disconnect"})],), {protocol.CLOSE_JUNK}),
        ((['{"x":' + "[" * 100_000],), {protocol.CLOSE_JUNK}),
        ((["x" * (protocol.MAX_FRAME_BYTES + 1)],), {MESSAGE_TOO_BIG, None}),
    ]
    with server, play, ThreadPoolExecutor(len(clients)) as pool:
        play.go_on()
        codes = list(pool.map(lambda client: closing_code(play.join_url, *client[0]), clients))
        assert play.problems() == {}
        assert all(code in expected for code, (_, expected) in zip(codes, clients, strict=True)), codes
        assert not any(bot.reconnects for bot in play.crowd.bots)
        assert "Traceback" not in server.output()


def test_a_session_under_uvicorn_survives_a_stop_and_a_kill(tmp_path):
    installation = Installation(tmp_path)
    server = installation.server(kind=Uvicorn)
    play = Play(installation, server.url)
    with server, play:
        play.go_on(15)
        server.process.terminate()
        server.process.wait(30)
        server.start()
        play.go_on(5)
        Faults(server, play).kill_on_an_acknowledgement()
        assert play.problems() == {}


def test_a_silent_lobby_outlasts_a_proxy_that_closes_idle_sockets(tmp_path):
    """Time runs ten times as fast, for the server's pings and the proxy's 55 seconds alike.

    The wait is cut to three of the proxy's limits. `python -m benchmarks.faults` waits the real ten minutes.
    """
    installation = Installation(tmp_path)
    quick = altered_server("crowdwise.server.worker", PING_SECONDS=PING_SECONDS / 10)
    with installation.server(kind=quick) as server:
        wait_in_silence(installation, server, idle_seconds=5.5, seconds=16.5)
