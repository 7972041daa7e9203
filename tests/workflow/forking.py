"""Snakemake's command line, in the fork of a process that has already imported its libraries.

They take half the time of a start. Our own code is imported afresh, as in any other run.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile

_LIBRARIES = [
    *("snakemake.cli", "snakemake.report.html_reporter", "snakemake.script"),
    *("jsonschema", "numpy", "pandas", "pytest"),
]
_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(_LIBRARIES)


def _main(arguments, folder, environment, output):
    from snakemake.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    descriptor = os.open(output, os.O_WRONLY | os.O_APPEND)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(descriptor, stream.fileno())
    try:
        main(arguments)
    finally:
        atexit._run_exitfuncs()  # which multiprocessing would skip


def forked_snakemake(arguments, folder):
    """Both output streams are in `stdout`."""
    with tempfile.NamedTemporaryFile("r") as output:
        given = list(map(str, arguments)), folder, dict(os.environ), output.name
        run = _SERVER.Process(target=_main, args=given)
        run.start()
        run.join()
        return subprocess.CompletedProcess(arguments, run.exitcode, output.read())
