"""What this process holds, from Linux's /proc."""

import os
import time
from pathlib import Path


def children():
    """The program's name for the id of each child process, dead ones included."""
    found = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            number, _, rest = status.read_text().partition(" (")
        except OSError:
            continue
        name, _, fields = rest.rpartition(") ")
        if int(fields.split()[1]) == os.getpid():
            found[int(number)] = name
    return found


def open_files(process="self"):
    return len(list(Path(f"/proc/{process}/fd").iterdir()))


def megabytes(process="self"):
    return (
        int(Path(f"/proc/{process}/statm").read_text().split()[1])
        * os.sysconf("SC_PAGE_SIZE")
        / 1e6
    )


def soon(condition):
    """Whether it comes true: threads and processes take a moment to end."""
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()
