"""One run at a time in a results folder, and none beside the jobs of a run that was killed.

The kernel frees a lock when its process dies, so there is never one to remove by hand. A run
writes a new token and then waits until no job holds the jobs' lock. A job takes that lock and
then keeps comparing the token with its own. So an old job has either ended or never starts.
"""

import fcntl
import os
import sys
import threading
import time
from pathlib import Path

TOKEN_VARIABLE = "PROMPTSV_RUN"
_FOLDER = "_shared/run"
_POLL_SECONDS = 0.5


def claim(results: Path) -> None:
    """Wait for the folder, and keep it until this process ends."""
    folder = results / _FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    _lock(folder / "lock", fcntl.LOCK_EX, f"Waiting for another run in {results.absolute()}")
    os.environ[TOKEN_VARIABLE] = os.urandom(16).hex()
    (folder / "token").write_text(os.environ[TOKEN_VARIABLE])
    os.close(_lock(folder / "jobs", fcntl.LOCK_EX, "Stopping the jobs of an earlier run"))


def join(results: Path) -> None:
    """Make this process a job of the run that started it. It ends when a later run begins."""
    if not (token := os.environ.get(TOKEN_VARIABLE)):
        return
    folder = results / _FOLDER

    def end_if_replaced() -> None:
        try:
            replaced = (folder / "token").read_text() != token
        except OSError as error:
            replaced = isinstance(error, FileNotFoundError)
        if replaced:
            os._exit(1)

    def watch() -> None:
        while True:
            time.sleep(_POLL_SECONDS)
            end_if_replaced()

    _lock(folder / "jobs", fcntl.LOCK_SH)
    end_if_replaced()
    threading.Thread(target=watch, daemon=True).start()


def _lock(path: Path, kind: int, while_waiting: str = "") -> int:
    """A POSIX lock, which works across NFS and is not passed on to child processes."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.lockf(descriptor, kind | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        print(while_waiting, file=sys.stderr, flush=True)
        fcntl.lockf(descriptor, kind)
    except OSError as error:
        if while_waiting:
            print(f"warning: cannot lock {path} ({error}). Start no other run.", file=sys.stderr)
    return descriptor
