"""One simulated participant. It loads the page, holds a socket, and reconnects as a browser does."""

import asyncio
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import aiohttp
from msgspec import json
from yarl import URL

from experiments.bots.behaviour import Mind
from experiments.bots.replies import Frame, reply_to

BOOT = re.compile(r'<script id="boot" type="application/json">(.*?)</script>', re.DOTALL)
PATIENCE_SECONDS = 120  # without reaching the server
PING_SECONDS = 10
LATE_SECONDS = 1.5
CHANCE_GONE, CHANCE_LATE = 0.02, 0.04
NETWORK_ERRORS = (aiohttp.ClientError, OSError, TimeoutError)


class BotFailure(Exception):
    pass


@dataclass
class Seat:
    """What a browser keeps after loading the join page."""

    socket_url: URL
    headers: dict[str, str]
    boot: dict[str, Any]


async def load_page(http: aiohttp.ClientSession, url: str) -> Seat:
    async with http.get(url) as response:
        if response.status >= 500:
            response.raise_for_status()
        found = BOOT.search(await response.text(errors="replace"))
        if response.status != 200 or not found:
            raise BotFailure(f"the link gave HTTP {response.status} and no session to join")
    boot, origin = json.decode(found[1]), response.url.origin()
    cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in response.cookies.items())
    return Seat(origin.with_path(boot["socket"]), {"Cookie": cookies, "Origin": str(origin)}, boot)


@dataclass
class Bot:
    mind: Mind
    think: float
    on_saved: Callable[[str, str, int, object], object]  # participant, question, round, value

    participant: str = ""
    outcome: str = ""
    reconnects: int = 0
    late: int = 0
    waits: list[float] = field(default_factory=list)  # from sending an answer to its acknowledgement

    page: Frame = field(default_factory=dict)
    unsaved: tuple[Frame, Frame, float] | None = None  # the answer, its page, and when it was sent
    settled_step: int = -1
    slip_step: int | None = None

    async def play(self, http: aiohttp.ClientSession, url: str, door: asyncio.Semaphore) -> None:
        rng, seat, reached_at = self.mind.random("presence"), None, time.monotonic()
        luck = rng.random() if self.mind.human else 1
        self.slip_step = rng.randint(1, 3) if luck < CHANCE_GONE + CHANCE_LATE else None
        while not self.outcome:
            pause = rng.uniform(0.2, 1)
            try:
                async with door:
                    seat = seat or await load_page(http, url)
                    socket = await http.ws_connect(seat.socket_url, headers=seat.headers)
                try:
                    if await self._converse(socket, seat):
                        self.outcome, pause = "gone" if luck < CHANCE_GONE else "", LATE_SECONDS
                finally:
                    reached_at = time.monotonic()
                    await socket.close()
            except NETWORK_ERRORS as error:
                if time.monotonic() - reached_at > PATIENCE_SECONDS:
                    raise BotFailure(
                        f"the server was out of reach for {PATIENCE_SECONDS} s: {error}"
                    ) from error
            if not self.outcome:
                self.reconnects += pause != LATE_SECONDS
                await asyncio.sleep(pause)

    async def _converse(self, socket: aiohttp.ClientWebSocketResponse, seat: Seat) -> bool:
        """Returns True if the bot chose to slip away."""

        async def send(frame: Frame) -> None:
            await socket.send_str(json.encode(frame).decode())

        seen, silences, acted_on, self.page = 0, 0, None, {}
        plan: tuple[float, Frame] | None = None
        if self.unsaved:
            await send(self.unsaved[0])
        while True:
            if plan and plan[0] <= time.monotonic():
                if plan[1]["type"] == "answer":
                    self.unsaved = (plan[1], self.page, time.monotonic())
                await send(plan[1])
                plan = None
            try:
                wait = min(PING_SECONDS, max(plan[0] - time.monotonic(), 0.001)) if plan else PING_SECONDS
                message = await socket.receive(wait)
            except TimeoutError:
                if wait == PING_SECONDS:
                    if (silences := silences + 1) > 3:
                        return False
                    await send({"type": "ping", "seen": seen})
                continue
            if message.type is not aiohttp.WSMsgType.TEXT:
                return False
            seen, silences = seen + 1, 0
            if seen % 100 == 0:
                await send({"type": "ping", "seen": seen})
            self._hear(json.decode(message.data))
            page = self.page
            if not page or self.unsaved:
                continue
            if page["screen"] == "done":
                self.outcome = page["outcome"]
                return False
            screen = (page["screen"], page.get("step"), page["screen"] == "ready" and page["deadline"])
            if screen == acted_on or page.get("step", self.settled_step + 1) <= self.settled_step:
                continue
            if self.slip_step is not None and page.get("step", -1) >= self.slip_step:
                self.slip_step = None
                return True
            acted_on, reply = screen, reply_to(page, self.mind, seat.boot["ticket"])
            delay = self.think * self.mind.random("think", screen).uniform(0.5, 1.5) if "step" in page else 0
            plan = (time.monotonic() + delay, reply) if reply else None
            if plan and page.get("idle"):
                await send({"type": "here"})

    def _hear(self, frame: Frame) -> None:
        match frame["type"]:
            case "state":
                self.page, self.participant = frame, frame.get("participant", "")
            case "saved" | "late" if self.unsaved and frame["step"] == self.unsaved[0]["step"]:
                (_, page, sent_at), self.unsaved, self.settled_step = self.unsaved, None, frame["step"]
                if frame["type"] == "late":
                    self.late += 1
                    return
                self.waits.append(time.monotonic() - sent_at)
                for question, value in zip(page["questions"], frame["values"], strict=False):
                    self.on_saved(self.participant, question["key"], page["round"], value)
            case "invalid":
                problem = frame["problems"][0]
                hint = " (bots need --study to pass checks)" * (problem["code"] == "wrong")
                raise BotFailure(
                    f"the answer to “{problem['question']}” was refused: {problem['code']}{hint}"
                )
            case "stop":
                raise BotFailure(f"the server turned the bot away: {frame['reason']}")
