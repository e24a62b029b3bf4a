"""The listening socket, and gunicorn behind it.

`serve` owns the socket, so a request that arrives while gunicorn restarts waits instead of being refused.
"""

import errno
import fcntl
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPConnection, HTTPException

from truemark.ops.processes import StartError

_SIOCGIFADDR = 0x8915
_WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            problem = f"Port {port} is in use. Stop the program that has it, or choose another with --port."
        elif error.errno == errno.EACCES:
            problem = f"This user may not listen on port {port}. Choose one above 1023 with --port."
        else:
            problem = f"Cannot listen on {host!r}. Give --host an address of this machine. ({error.strerror})"
        raise StartError(problem) from error


def address_of(listener: socket.socket) -> str:
    """What to type into a browser on this machine, without a final slash."""
    host, port = listener.getsockname()[:2]
    host = _WILDCARDS.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def gunicorn_command(listener: socket.socket, processes: int, threads: int) -> list[str]:
    return [
        *(sys.executable, "-P", "-m", "gunicorn", "truemark.wsgi:application"),
        f"--bind=fd://{listener.fileno()}",
        f"--workers={processes}",
        f"--threads={threads}",
        "--config=python:truemark.ops.gunicorn_config",
    ]


def names_of(host: str) -> list[str]:
    """The names under which visitors may reach a site that listens on `host`."""
    if host not in _WILDCARDS:
        return [f"[{host}]" if ":" in host else host]
    return [socket.gethostname(), *_interface_addresses()]


def _interface_addresses() -> Iterator[str]:
    """Each interface's IPv4 address, from the kernel: looking up our own name may hang or say 127.0.1.1."""
    with socket.socket(type=socket.SOCK_DGRAM) as handle:
        for _, name in socket.if_nameindex():
            with suppress(OSError):  # The interface has none.
                reply = fcntl.ioctl(handle, _SIOCGIFADDR, name.encode().ljust(256, b"\0"))
                yield socket.inet_ntoa(reply[20:24])


def answers(listener: socket.socket) -> bool:
    """Whether a request gets a reply."""
    host, port = listener.getsockname()[:2]
    connection = HTTPConnection(_WILDCARDS.get(host, host), port, timeout=2)
    try:
        connection.request("GET", "/static/", headers={"Host": "localhost"})
        connection.getresponse().read()
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
    return True
