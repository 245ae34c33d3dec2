"""A TCP relay on loopback, which a test can cut to take a server away."""

import contextlib
import socket
import socketserver
import threading


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), Connection)
        self.target, self.is_cut, self.sockets = ("127.0.0.1", port), False, []
        self.cut_at = None  # bytes, in a request, that cut the relay
        self.drop_at = None  # bytes, in either direction, that end their connection alone
        self.refuse = lambda request: None  # bytes to answer a request with, in place of the server
        self.port = self.server_address[1]
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def cut(self):
        self.is_cut = True
        for end in self.sockets:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def restore(self):
        self.is_cut = False

    def __exit__(self, *_):
        self.cut()
        self.shutdown()
        self.server_close()


class Connection(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(self.server.target) as target:
            self.server.sockets += [self.request, target]
            if not self.server.is_cut:
                threading.Thread(target=self.copy, args=[target, self.request], daemon=True).start()
                self.copy(self.request, target)

    def copy(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if self.server.cut_at and self.server.cut_at in data:
                    self.server.cut()
                if self.server.drop_at and self.server.drop_at in data:
                    source.shutdown(socket.SHUT_RDWR)
                    break
                if source is self.request and (answer := self.server.refuse(data)):
                    source.sendall(answer)
                    break
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
