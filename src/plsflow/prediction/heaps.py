"""Check a NetCDF-4 file's global heaps, where it keeps its text, before HDF5 reads them.

They have no checksum, and HDF5 loops for ever on one whose sizes are damaged.
"""

import re
import struct

_SIGNATURE = re.compile(rb"GCOL\x01\0\0\0")
# An entry's index and size. The heap's own header is as long, and ends with the heap's size.
_HEADER = struct.Struct("<H6xQ")


def heaps_are_sound(content: bytes) -> bool:
    return all(_entries_fit(content, found.start()) for found in _SIGNATURE.finditer(content))


def _entries_fit(content: bytes, start: int) -> bool:
    place = start + _HEADER.size
    end = start + int.from_bytes(content[start + 8 : place], "little")
    if not place <= end <= len(content):
        return False
    while place + _HEADER.size <= end:
        index, size = _HEADER.unpack_from(content, place)
        if not index:
            # The free space, which comes last.
            return bool(place + size == end)
        place += _HEADER.size + size + -size % 8
    return place <= end
