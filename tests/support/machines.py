"""Several machines on one: each has a network and a mount namespace, and an empty disk.

All hang on a bridge in a namespace of its own, which has no route to anywhere else. Run a program that uses them with
ISOLATED before its command.
"""

import contextlib
import subprocess
from pathlib import Path

from support.processes import BIN, background, until

ISOLATED = ("unshare", "--user", "--map-root-user", "--net", "--mount")
NETWORK = "10.77.0"
HERE = f"{NETWORK}.1"


def are_possible():
    try:
        probe = subprocess.run([*ISOLATED, "ip", "link", "add", "type", "veth"], capture_output=True)
    except FileNotFoundError:
        return False
    return probe.returncode == 0


def ip(*commands, machine=None):
    inside = ["nsenter", "--target", str(machine.pid), "--net"] if machine else []
    subprocess.run([*inside, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


class Machines(contextlib.ExitStack):
    """`disk` is the folder that each machine has its own of."""

    def __init__(self, disk):
        super().__init__()
        assert [
            line.split(":")[0].strip() for line in Path("/proc/net/dev").read_text().splitlines() if "eth" in line
        ] == []
        self.disk, self.count = disk, 1
        # Without a MAC address of its own, a bridge takes a port's, and is out of reach for a while if that port goes.
        ip("link set lo up", "link add hub address 02:00:00:00:00:01 type bridge")
        ip(f"address add {HERE}/24 dev hub", "link set hub up")

    def new_address(self):
        self.count += 1
        return f"{NETWORK}.{self.count}"

    def add_site(self, web):
        ip(f"address add {(host := self.new_address())}/24 dev hub")
        return web.site(host=host)

    def start(self, program, *arguments, env=()):
        """`{host}` in an argument is the new machine's address."""
        host = self.new_address()
        script = 'mount -t tmpfs none "$TMPDIR" && cd "$TMPDIR" && read connected && exec "$@"'
        command = ["sh", "-c", script, "-", BIN / program, *(str(word).format(host=host) for word in arguments)]
        options = {"program": "/usr/bin/env", "stdin": subprocess.PIPE, "env": dict(env) | {"TMPDIR": str(self.disk)}}
        machine = self.enter_context(background("unshare", "--net", "--mount", *command, **options))
        until(lambda: Path(f"/proc/{machine.pid}/ns/net").readlink() != Path("/proc/self/ns/net").readlink())
        link = f"veth{self.count}"
        ip(f"link add {link} type veth peer name wire netns {machine.pid}", f"link set {link} master hub up")
        ip("link set lo up", f"address add {host}/24 dev wire", "link set wire up", machine=machine)
        print(file=machine.stdin, flush=True)
        machine.host = host
        return machine

    def cut_off(self, machine, *hosts):
        ip(*(f"route add blackhole {host}" for host in hosts), machine=machine)
