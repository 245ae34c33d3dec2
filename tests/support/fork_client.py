"""Has `fork_server` run a program with our streams, folder and environment, and ends as that program does.

Run as `python -IS fork_client.py ADDRESS PID_PIPE COMMAND...`. A pipe of `-` is none.
"""

import contextlib
import marshal
import os
import signal
import socket
import sys

if __name__ == "__main__":
    address, pid_pipe, *command = sys.argv[1:]
    server = socket.socket(socket.AF_UNIX)
    server.connect(address)
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(marshal.dumps((command, os.getcwd(), dict(os.environ))))  # noqa: PTH109 - pathlib is slow to import
    replies = server.makefile("rb")
    pid = replies.readline()
    if pid_pipe != "-":
        with contextlib.suppress(BrokenPipeError):  # nobody wants it
            os.write(int(pid_pipe), pid)
    if (status := int(replies.readline() or 1)) < 0:
        if signal.getsignal(-status) != signal.SIG_DFL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)
