"""An S3 server on loopback, behind a relay that keeps a log of the calls and can make them fail.

The server is moto's. With TEST_S3_PORT it is the one on that port of 127.0.0.1, which must accept the keys below.
"""

import contextlib
import http.client
import http.server
import os
import re
import socket
import sys
import threading
import time
from email.utils import formatdate
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from support.processes import background, free_port, until

KEY, SECRET = "TESTKEYID0123456789", "test-secret-0123456789"
# Keys in the environment come first, so no other source of them is asked. Nothing listens on this port.
ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
    "AWS_REGION": "us-east-1",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}
# The S3 service alone, which saves the time of guessing the service for each call.
MOTO = """
import logging, sys
from moto.server import create_backend_app
from werkzeug.serving import run_simple
logging.disable(logging.ERROR)
run_simple("127.0.0.1", int(sys.argv[1]), create_backend_app("s3"), threaded=True)
"""
HANG_UP, LOSE_REPLY, CUT_BODY = "hang up", "lose the reply", "cut the body short"


@contextlib.contextmanager
def s3_server():
    """Yields the port."""
    if port := os.environ.get("TEST_S3_PORT"):
        yield int(port)
        return
    with background("-c", MOTO, port := free_port(), program="python", env=ENVIRONMENT):
        until(lambda: _is_listening(port))
        yield port


def _is_listening(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


class Call(NamedTuple):
    method: str
    target: str
    headers: dict
    body: bytes


class Store(http.server.ThreadingHTTPServer):
    """A new bucket. `fault` gets each Call, may wait, and returns None, a (status, code), or one of the names above."""

    request_queue_size = 128

    def __init__(self, port, host="127.0.0.1"):
        import botocore.session

        super().__init__((host, 0), Relay)
        self.port, self.bucket = port, f"test-{os.urandom(6).hex()}"
        self.url = f"s3://{self.bucket}/some/lake"
        self.env = ENVIRONMENT | {"AWS_ENDPOINT_URL": f"http://{host}:{self.server_address[1]}"}
        self.calls, self.bytes_read, self.bytes_written = [], 0, 0
        self.fault, self.latency = lambda call: None, 0.0
        self.clock_ahead = 0  # seconds added to each reply's Date, by which a lease seems older
        self.ignores_delete_conditions = False  # as MinIO does
        self._patch = mock.patch.dict(os.environ, self.env)
        with self._patch:
            Store.session = getattr(Store, "session", None) or botocore.session.get_session()
            self.s3 = self.session.create_client("s3", "us-east-1", endpoint_url=f"http://127.0.0.1:{port}")
        self.s3.create_bucket(Bucket=self.bucket)

    def __enter__(self):
        self._patch.start()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._patch.stop()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # clients are killed
            super().handle_error(request, client_address)

    def reset_counts(self):
        self.calls, self.bytes_read, self.bytes_written = [], 0, 0

    def etags(self):
        """By name within the lake."""
        pages = self.s3.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix="some/lake/")
        return {item["Key"].removeprefix("some/lake/"): item["ETag"] for item in pages.search("Contents[]") if item}

    def read(self, name):
        return self.s3.get_object(Bucket=self.bucket, Key=f"some/lake/{name}")["Body"].read()

    def write(self, name, data):
        self.s3.put_object(Bucket=self.bucket, Key=f"some/lake/{name}", Body=data)

    def upload(self, folder):
        for path in filter(Path.is_file, folder.rglob("*")):
            self.write(path.relative_to(folder).as_posix(), path.read_bytes())

    def download(self, folder):
        for name in self.etags():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(self.read(name))
        return folder


class Relay(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        store, size = self.server, int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(size)) < size:
            raise ConnectionResetError
        sent = {name.lower(): value for name, value in self.headers.items() if name.lower() != "expect"}
        if store.ignores_delete_conditions and "?delete" in self.path:
            body = re.sub(rb"<ETag>.*?</ETag>", b"", body)
            sent["content-length"] = len(body)
        call = Call(self.command, self.path, sent, body)
        store.calls.append(call)
        time.sleep(store.latency)
        is_known = f"Credential={KEY}/" in call.headers.get("authorization", "")
        fault = store.fault(call) if is_known else (403, "InvalidAccessKeyId")
        if isinstance(fault, tuple):
            error = f"<Error><Code>{fault[1]}</Code><Message>{call.headers.get('authorization')}</Message></Error>"
            return self.answer(fault[0], {"content-length": len(error)}, error.encode())
        self.close_connection = bool(fault)
        if fault == HANG_UP:
            return None
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", store.port)) as server:
            server.request(call.method, call.target, body, call.headers)
            reply = server.getresponse()
            data = reply.read()
        store.bytes_read += len(data)
        store.bytes_written += len(body)
        headers = {"content-length": len(data)} | {name.lower(): value for name, value in reply.getheaders()}
        if fault != LOSE_REPLY:
            self.answer(reply.status, headers, data[: len(data) // 2] if fault == CUT_BODY else data)
        return None

    def answer(self, status, headers, body):
        self.send_response_only(status)
        for name, value in (headers | {"date": formatdate(time.time() + self.server.clock_ahead, usegmt=True)}).items():
            if name not in ("connection", "transfer-encoding"):
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay
