"""One BLAS thread for a login's small products. More would only spin, at many times the cost."""

import os
import threading
from contextlib import ExitStack

import numpy as np  # noqa: F401 - loads the library that is to be limited
from threadpoolctl import ThreadpoolController


class _Limit:
    """The setting is the whole process's, so the last thread to leave puts the app's back."""

    def __init__(self) -> None:
        self._libraries = ThreadpoolController().select(user_api="blas")
        self._restoring = ExitStack()
        self._start_afresh()
        os.register_at_fork(after_in_child=self._start_afresh)

    def _start_afresh(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._restoring.close()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._restoring.enter_context(self._libraries.limit(limits=1))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restoring.close()


one_blas_thread = _Limit()
