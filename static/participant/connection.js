// The socket, which comes back by itself, and the outbox of frames that the server has yet to confirm.

import { recall, remember } from "./memory.js";

const QUIET_MS = 15_000; // before asking whether the server is still there
const REPLY_MS = 4_000;
const OPENING_MS = 10_000;
const LONGEST_RETRY_MS = 2_000;

let address, listener, socket, timer;
let seen = 0;
let unansweredPings = 0;
let failures = 0;

/** `hear` gets each frame, `{type: "lost"}` when the socket goes, and whether the frame is a socket's first state. */
export function connect(path, hear) {
  address = location.origin.replace("http", "ws") + path;
  listener = hear;
  open();
  // A socket seldom survives a change of network, and would take long to find that out.
  addEventListener("online", () => address && open());
  addEventListener("offline", () => address && retry());
  document.addEventListener("visibilitychange", () => document.hidden || checkNow());
}

export function disconnect() {
  address = null;
  abandon();
}

export function send(frame) {
  // Half of an emoji is not valid text, and the server would hang up on it.
  const mend = (_, value) => (typeof value === "string" ? value.replace(/\p{Cs}/gu, "\ufffd") : value);
  if (isOpen()) socket.send(JSON.stringify(frame, mend));
}

export const outbox = () => recall("outbox") ?? [];

/** Sends now if it can, and again after every reconnect until `settle` takes the frame out. */
export function post(frame) {
  remember("outbox", [...outbox(), frame]);
  send(frame);
  if (isOpen() && !unansweredPings) after(REPLY_MS / 2, ping);
}

export function settle(isSettled) {
  const settled = outbox().find(isSettled);
  if (settled)
    remember(
      "outbox",
      outbox().filter((frame) => !isSettled(frame)),
    );
  return settled;
}

const isOpen = () => socket?.readyState === WebSocket.OPEN;

function after(delay, action) {
  clearTimeout(timer);
  timer = setTimeout(action, delay);
}

function open() {
  abandon();
  seen = unansweredPings = 0;
  let greeted = false;
  socket = new WebSocket(address);
  socket.onopen = () => after(REPLY_MS, ping);
  socket.onclose = retry;
  socket.onmessage = ({ data }) => {
    const frame = JSON.parse(data);
    unansweredPings = failures = 0;
    after(outbox().length ? REPLY_MS : QUIET_MS, ping);
    if (++seen % 50 === 0) ping();
    const greeting = !greeted && frame.type === "state";
    greeted ||= greeting;
    listener(frame, greeting);
  };
  after(OPENING_MS, retry);
}

// This counts pings, not seconds: a hidden tab's timers run late, but its frames arrive on time.
function ping() {
  if (++unansweredPings > 2) return retry();
  send({ type: "ping", seen });
  after(REPLY_MS, ping);
}

function retry() {
  abandon();
  after(Math.min(LONGEST_RETRY_MS, 500 * 2 ** failures++) * (0.4 + 0.6 * Math.random()), open);
  listener({ type: "lost" });
}

function checkNow() {
  if (!address) return;
  if (!socket) open();
  else if (isOpen() && !unansweredPings) ping();
}

function abandon() {
  clearTimeout(timer);
  if (!socket) return;
  socket.onopen = socket.onclose = socket.onmessage = null;
  socket.close();
  socket = null;
}
