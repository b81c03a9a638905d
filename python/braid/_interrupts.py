"""Stopping a run with Ctrl-C.

Python handles signals on the main thread alone, and only between bytecodes. So native work goes to
a thread of its own, while the caller waits where it can be interrupted.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_ulong, py_object, pythonapi
from typing import TypeVar

T = TypeVar("T")

_STACK_BYTES = 64 << 20  # a worker's: MLIR recurses over regions
_stack_size_lock = threading.Lock()


def on_own_thread(work: Callable[[], T], stop: Callable[[], None] = lambda: None) -> T:
    """Returns what `work` does. If the wait is interrupted, calls `stop` and waits once more.

    A second interruption leaves the thread to finish alone, so `work` must own all that it uses.
    """
    results: list[T] = []
    errors: list[BaseException] = []
    finished = threading.Event()

    def main() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        finished.set()

    thread = threading.Thread(target=main, name="braid-0", daemon=True)
    try:
        with _stack_size_lock:
            usual = threading.stack_size(_STACK_BYTES)
            try:
                thread.start()
            finally:
                threading.stack_size(usual)
        # A signal wakes nobody if it comes just before the wait, or goes to another thread.
        while not finished.wait(0.1):
            pass
    except BaseException:
        stop()
        if thread.is_alive():
            thread.join()
        errors.clear()
        raise
    thread.join()
    if errors:
        raise errors.pop()
    return results.pop()


class Interrupter:
    """Raises KeyboardInterrupt in the threads that are running a user's pass.

    A thread is *exposed* while it runs the user's code, and sheltered in native calls: an exception
    that arrived in a callback there would be swallowed. Each thread is sent at most one.
    """

    def __init__(self) -> None:
        self.has_fired = False
        self._lock = threading.Lock()
        self._exposed: set[int] = set()

    def fire(self) -> None:
        with self._lock:
            self.has_fired = True
            while self._exposed:
                thread = c_ulong(self._exposed.pop())
                pythonapi.PyThreadState_SetAsyncExc(thread, py_object(KeyboardInterrupt))

    def expose(self) -> None:
        with self._lock:
            if self.has_fired:
                raise KeyboardInterrupt
            self._exposed.add(threading.get_ident())

    def shelter(self) -> None:
        """Either raises the exception that was sent to this thread, or withdraws it."""
        with self._lock:
            self._exposed.discard(threading.get_ident())
            if self.has_fired:
                pythonapi.PyThreadState_SetAsyncExc(c_ulong(threading.get_ident()), None)

    @contextmanager
    def sheltered(self) -> Iterator[None]:
        self.shelter()
        try:
            yield
        finally:
            self.expose()
