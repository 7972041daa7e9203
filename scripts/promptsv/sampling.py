"""The order in which people are taken as peers."""

import zlib


def sampling_order(name: str) -> int:
    """Mixes a large store, so that its first few people are a fair sample of it."""
    return zlib.crc32(name.encode(errors="replace"))
