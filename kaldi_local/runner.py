"""The one place that starts Kaldi programs.

No shell is involved, and no file name reaches Kaldi, which would run one that ends in `|`: files
and streams are opened here and handed over as `/dev/fd/N`.
"""

import fcntl
import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Buffer, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from kaldi_local.errors import KaldiError

INSTALL_COMMAND = 'conda install -c conda-forge "kaldi=5.5.1172=cpu*"'
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# A search frees thousands of tokens a frame. Glibc keeps only seven at hand for the next.
_ALLOCATOR = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=10000"}
_LOGGED_BYTES = 20_000

log = logging.getLogger("kaldi")


@dataclass(frozen=True)
class In:
    """A file, or chunks of bytes, for Kaldi to read. `prefix` is such as `ark:` or `--option=`."""

    source: Path | Iterable[Buffer]
    prefix: str = ""


@dataclass(frozen=True)
class Out:
    """A file for Kaldi to write."""

    path: Path
    prefix: str = ""


# A bare Path is a file to read. A str is passed as it is, so it never holds a user's text.
type Argument = str | Path | In | Out
type Command = Sequence[Argument]


def locate(program: str) -> str:
    """Find a program beside this Python, or else on the PATH."""
    folders = [str(Path(sys.executable).parent), os.environ.get("PATH", "")]
    if found := shutil.which(program, path=os.pathsep.join(folders)):
        return found
    raise KaldiError(f"Kaldi's {program} was not found. Install Kaldi with: {INSTALL_COMMAND}")


def _message_file() -> IO[bytes]:
    """On a read-only file system Kaldi's messages are lost, and its exit status must do."""
    try:
        return tempfile.TemporaryFile()
    except OSError:
        return Path(os.devnull).open("r+b")


class Process:
    """A running Kaldi program, and the threads that feed it."""

    def __init__(self, command: Command, stdin: IO[bytes] | int = subprocess.DEVNULL) -> None:
        self.name = str(command[0])
        self.feed_error: BaseException | None = None
        self._feeders: list[threading.Thread] = []
        self._descriptors: list[int] = []
        executable = locate(self.name)
        self._stderr = _message_file()
        try:
            self.popen = subprocess.Popen(
                [executable, *map(self._open, command[1:])],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                pass_fds=self._descriptors,
                env=_ALLOCATOR | os.environ | _ONE_THREAD,
            )
        finally:
            for descriptor in self._descriptors:
                os.close(descriptor)
        self.stdout = cast(IO[bytes], self.popen.stdout)
        for feeder in self._feeders:
            feeder.start()

    def _open(self, argument: Argument) -> str:
        if isinstance(argument, str):
            return argument
        if isinstance(argument, Path):
            argument = In(argument)
        if isinstance(argument, Out):
            descriptor = os.open(argument.path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        elif isinstance(argument.source, Path):
            descriptor = os.open(argument.source, os.O_RDONLY)
        else:
            descriptor, write_end = os.pipe()
            # Linux only, and within a quota: room for a whole matrix saves context switches.
            with suppress(AttributeError, OSError):
                fcntl.fcntl(write_end, fcntl.F_SETPIPE_SZ, 1 << 20)
            work = (write_end, argument.source)
            self._feeders.append(threading.Thread(target=self._feed, args=work, daemon=True))
        self._descriptors.append(descriptor)
        return f"{argument.prefix}/dev/fd/{descriptor}"

    def _feed(self, descriptor: int, chunks: Iterable[Buffer]) -> None:
        try:
            with os.fdopen(descriptor, "wb") as pipe:
                for chunk in chunks:
                    pipe.write(chunk)
                    pipe.flush()
        except BrokenPipeError:
            pass  # The program's exit status tells why it stopped reading.
        except BaseException as error:
            self.feed_error = error

    def finish(self, kill: bool = False) -> KaldiError | None:
        """Wait for the program, log its messages, and return its failure if it had one."""
        if kill:
            self.popen.kill()
        status = self.popen.wait()
        self.stdout.close()
        if not kill:
            for feeder in self._feeders:
                feeder.join()
        with self._stderr as stderr:
            stderr.seek(max(0, stderr.seek(0, os.SEEK_END) - _LOGGED_BYTES))
            messages = stderr.read().decode(errors="replace").strip()
        log.debug("%s", messages)
        if status == 0:
            return None
        lines = messages.splitlines()
        errors = [line for line in lines if line.startswith(("ERROR", "ASSERTION_FAILED"))]
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return KaldiError(" ".join([f"{self.name} failed ({cause}).", *(errors[:1] or lines[-1:])]))


@contextmanager
def stream(*commands: Command, none_done_ok: bool = False) -> Iterator[IO[bytes]]:
    """Run programs as a pipe and give the last one's output. Every stage is checked on exit.

    Kaldi's searches exit with status 1 when no utterance succeeded. `none_done_ok` accepts that,
    for callers that compare the keys that went in with those that came out.
    """
    processes: list[Process] = []
    reader_error: Exception | None = None
    with ExitStack() as on_interrupt:
        for command in commands:
            process = Process(command, processes[-1].stdout if processes else subprocess.DEVNULL)
            on_interrupt.callback(process.finish, kill=True)
            if processes:
                processes[-1].stdout.close()
            processes.append(process)
        output = processes[-1].stdout
        try:
            yield output
            output.read()
        except Exception as error:
            # A truncated archive is often the symptom of a crash, which is the better message.
            reader_error = error
            output.close()
            with suppress(subprocess.TimeoutExpired):
                processes[-1].popen.wait(timeout=1)
            if processes[-1].popen.returncode in (None, -signal.SIGPIPE):
                raise
        on_interrupt.pop_all()
    failures = [(process, process.finish()) for process in processes]
    # A stage that lost its reader is not the cause, so it is reported last.
    failures.sort(key=lambda failure: failure[0].popen.returncode == -signal.SIGPIPE)
    for process, failure in failures:
        if process.feed_error:
            raise process.feed_error
        if failure and not (none_done_ok and process.popen.returncode == 1):
            raise failure
    if reader_error:
        raise reader_error


def run(*commands: Command) -> bytes:
    """Run programs as a pipe and return the last one's output."""
    with stream(*commands) as output:
        return output.read()
