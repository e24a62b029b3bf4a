"""Events for the worker, on a descriptor of their own. Each is written at once, so a killed run keeps them."""

import json

from .. import wire

_DESCRIPTOR = 3


def record(event: str, **details: object) -> None:
    wire.write_all(_DESCRIPTOR, wire.frame(json.dumps({"event": event, **details}).encode()))
