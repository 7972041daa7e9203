"""As `sitecustomize`, disturbs a job when its files are nearly in place.

The run is killed once in each stage. If FAULT is "kill STAGE" or "fail STAGE", only that happens.
"""

import errno
import os
import re
import signal
import sys
from pathlib import Path

_LOG = re.compile(r"/logs/(?:lexicon-\w+/)?([a-z-]+).*\.log$")
_stages = []


def _watch(event, arguments):
    if event == "open" and (log := _LOG.search(str(arguments[0]))):
        _stages.append(log[1])
    elif event == "os.rename" and ".partial." in str(arguments[0]) and _stages:
        fault, hit = os.environ.get("FAULT"), Path(__file__).with_name("hits") / _stages[0]
        if fault == f"fail {_stages[0]}":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if fault == f"kill {_stages[0]}":
            os.killpg(0, signal.SIGKILL)
        if not fault and not hit.exists():
            hit.touch()
            os.killpg(0, signal.SIGKILL)


sys.addaudithook(_watch)
