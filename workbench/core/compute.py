"""Compiled kernels, and the threads that run them."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

# A fixed folder: beside the source may be read-only, and a frozen build has no source.
numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(user_cache_path("pattern-workbench") / "kernels")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_threads = ContextVar("threads", default=_CORES)
_pool = ThreadPoolExecutor(thread_name_prefix="kernel")


def _renew_pool() -> None:
    """A forked child inherits the pool but none of its threads."""
    global _pool
    _pool = ThreadPoolExecutor(thread_name_prefix="kernel")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_pool)


def _compile(function: Function, **options: Any) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled.enable_caching()
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile with reordering allowed, so that sums vectorise. NaN and infinity keep their meaning."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def exact_kernel(function: Function) -> Function:
    """Compile with arithmetic exactly as written."""
    return _compile(function)


def inlined_kernel(function: Function) -> Function:
    """For a part of a hot loop, where a call would count the references to its arrays."""
    return _compile(function, inline="always")


def thread_count() -> int:
    return _threads.get()


@contextmanager
def use_threads(count: int) -> Iterator[None]:
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


def run_blocks(work: Callable[[int, int], object], blocks: int) -> None:
    """Share `range(blocks)` among the threads, calling `work(first, stop)` once on each.

    Results do not depend on the number of threads as long as each block writes its own output, and the
    caller adds those outputs in order. numba's `parallel=True` is no option: it aborts under QThreads.
    """
    shares = min(thread_count(), blocks)
    if shares <= 1:
        work(0, blocks)
        return
    edges = [blocks * share // shares for share in range(shares + 1)]
    others = [_pool.submit(work, edges[share], edges[share + 1]) for share in range(1, shares)]
    try:
        work(edges[0], edges[1])
    finally:
        for other in others:
            other.result()
