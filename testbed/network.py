"""Machines that are network namespaces, each joined to a hub by a veth pair that can be cut.

All lie in one new user namespace, so no privilege is needed and the host's network is untouched.
They end with the processes that hold them. The hub's ports are relayed to Unix sockets.
"""

import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from truemark.ops.processes import spawn, stop

_HOLD = ("sh", "-c", "echo; exec sleep infinity")
_LISTEN = "import socket as s; s.send_fds(s.socket(fileno=0), [b'.'], [s.create_server(('', 0)).detach()])"


def _inside(pid: int) -> list[str]:
    return ["nsenter", f"--target={pid}", "--user", "--net", "--preserve-credentials"]


def _ip(pid: int, *commands: str) -> None:
    # Debian keeps `ip` off an ordinary user's PATH.
    command = [*_inside(pid), "env", "PATH=/usr/sbin:/sbin:/usr/bin:/bin", "ip", "-batch", "-"]
    subprocess.run(command, input="\n".join(commands), text=True, check=True)


@dataclass(frozen=True)
class Machine:
    pid: int
    hub_pid: int
    hub_address: str
    cable: str

    def command(self, *words: str) -> list[str]:
        """Runs as an ordinary user: the namespace's root has no other uid to give to a sandbox."""
        return [*_inside(self.pid), "unshare", "--map-user=1000", "--map-group=1000", *words]

    def cut_off(self) -> None:
        """Packets vanish, and neither end is told."""
        _ip(self.hub_pid, f"link set {self.cable} down")

    def reconnect(self) -> None:
        _ip(self.hub_pid, f"link set {self.cable} up")


class Network:
    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._hub = self._hold("unshare", "--map-root-user", "--net")
        self._machines = 0

    def add_machine(self) -> Machine:
        self._machines += 1
        cable, subnet = f"cable{self._machines}", f"10.0.{self._machines}"
        pid = self._hold(*_inside(self._hub), "unshare", "--net")
        _ip(
            self._hub,
            f"link add name {cable} type veth peer name eth0 netns {pid}",
            f"address add {subnet}.1/24 dev {cable}",
            f"link set {cable} up",
        )
        _ip(pid, f"address add {subnet}.2/24 dev eth0", "link set eth0 up")
        return Machine(pid, self._hub, f"{subnet}.1", cable)

    def offer(self, server: Path) -> int:
        """The port of the hub that leads to this Unix socket."""
        near, far = socket.socketpair()
        with near, far:
            subprocess.run(
                [*_inside(self._hub), sys.executable, "-c", _LISTEN], stdin=far.fileno(), check=True
            )
            listener = self._closing(socket.socket(fileno=socket.recv_fds(near, 1, 1)[1][0]))
        threading.Thread(target=self._accept, args=[listener, server], daemon=True).start()
        return int(listener.getsockname()[1])

    def _accept(self, listener: socket.socket, server: Path) -> None:
        with suppress(OSError):
            while True:
                client = self._closing(listener.accept()[0])
                upstream = self._closing(socket.socket(socket.AF_UNIX))
                upstream.connect(str(server))
                for ends in ((client, upstream), (upstream, client)):
                    threading.Thread(target=_relay, args=ends, daemon=True).start()

    def _closing(self, link: socket.socket) -> socket.socket:
        self._cleanup.enter_context(link)
        self._cleanup.callback(_shut, link)
        return link

    def _hold(self, *command: str) -> int:
        holder = self._cleanup.enter_context(spawn([*command, *_HOLD], stdout=subprocess.PIPE))
        self._cleanup.callback(stop, [holder])
        if not (holder.stdout and holder.stdout.readline()):
            raise OSError(f"`{' '.join(command)}` could not make a namespace.")
        return holder.pid


def _relay(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    _shut(sink)


def _shut(link: socket.socket) -> None:
    with suppress(OSError):
        link.shutdown(socket.SHUT_RDWR)


@contextmanager
def private_network() -> Iterator[Network]:
    with ExitStack() as cleanup:
        yield Network(cleanup)
