"""Reads and edits the constant pool of a class file that javac wrote (JVM specification, 4.4)."""

from struct import pack, unpack_from

_UTF8, _LONG, _DOUBLE, _CLASS, _METHOD = 1, 5, 6, 7, 10
_BODY_BYTES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4}
_BODY_BYTES |= {15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}
_COUNT_OFFSET = 8
_MAX_COUNT = 0xFFFF


class ConstantPool:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offsets: dict[int, int] = {}
        self.count = self._number(_COUNT_OFFSET)
        index, offset = 1, _COUNT_OFFSET + 2
        while index < self.count:
            tag = data[offset]
            self._offsets[index] = offset
            offset += 1 + (2 + self._number(offset + 1) if tag == _UTF8 else _BODY_BYTES[tag])
            index += 2 if tag in (_LONG, _DOUBLE) else 1
        self.end = offset

    def references_to(self, owner: bytes, method: bytes) -> list[int]:
        """The offsets of the entries that name this method."""
        return [
            offset
            for offset in self._offsets.values()
            if self._data[offset] == _METHOD
            and (self._name(offset + 1), self._name(offset + 3)) == (owner, method)
        ]

    def _name(self, offset: int) -> bytes:
        """The name in the class or name-and-type entry whose index stands at `offset`."""
        entry = self._offsets[self._number(offset)]
        text = self._offsets[self._number(entry + 1)]
        return self._data[text + 3 : text + 3 + self._number(text + 1)]

    def _number(self, offset: int) -> int:
        return int(unpack_from(">H", self._data, offset)[0])


def redirect_exit(data: bytes, owner: str) -> bytes:
    """Make `System.exit` call `exit` of the class `owner`, which then knows who asked and with what code."""
    if b"exit" not in data:
        return data
    pool = ConstantPool(data)
    references = pool.references_to(b"java/lang/System", b"exit")
    if not references or pool.count + 2 > _MAX_COUNT:
        return data
    head = bytearray(data[: pool.end])
    head[_COUNT_OFFSET : _COUNT_OFFSET + 2] = pack(">H", pool.count + 2)
    for offset in references:
        head[offset + 1 : offset + 3] = pack(">H", pool.count + 1)
    added = pack(">BH", _UTF8, len(owner)) + owner.encode() + pack(">BH", _CLASS, pool.count)
    return bytes(head) + added + data[pool.end :]
