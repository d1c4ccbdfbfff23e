"""A proxy on loopback that deals connections out in turn, closes idle ones, and can cut them all."""

import contextlib
import itertools
import select
import socket
import socketserver
import threading


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, *servers, idle_seconds=None):
        super().__init__(("127.0.0.1", 0), None)
        self.ports = itertools.cycle([server.port for server in servers])
        self.idle_seconds = idle_seconds
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.clients = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.cut()
        self.server_close()

    def cut(self):
        for client in list(self.clients):
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def finish_request(self, client, _):
        self.clients.add(client)
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", next(self.ports))) as server,
        ):
            self._relay(client, server)
        self.clients.discard(client)

    def _relay(self, client, server):
        ends = {client.fileno(): (client, server), server.fileno(): (server, client)}
        waiting = select.poll()
        for descriptor in ends:
            waiting.register(descriptor, select.POLLIN)
        while events := waiting.poll(self.idle_seconds and 1000 * self.idle_seconds):
            source, sink = ends[events[0][0]]
            if not (data := source.recv(65536)):
                return
            sink.sendall(data)
