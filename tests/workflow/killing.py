"""As `sitecustomize`, kills the run once in each stage, when a job's files are nearly in place."""

import os
import re
import signal
import sys
from pathlib import Path

_stages = []


def _watch(event, arguments):
    if event == "open" and (log := re.search(r"/logs/([a-z-]+).*\.log$", str(arguments[0]))):
        _stages.append(log[1])
    elif event == "os.rename" and ".partial." in str(arguments[0]) and _stages:
        hit = Path(__file__).with_name("hits") / _stages[0]
        if not hit.exists():
            hit.touch()
            os.killpg(0, signal.SIGKILL)


sys.addaudithook(_watch)
