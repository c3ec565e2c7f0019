"""Forked processes that work in rounds, so that results never depend on cores or timing.

Threads would share the interpreter's lock, and a fork inherits the compiled model for free.
"""

import gc
import multiprocessing
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, Self

type Exchange = Callable[[Any], Any]  # hands back a reply, and waits for the next request
type Task = Callable[[Any, Exchange], Any]  # (first request, exchange) → last reply


class Workers:
    def __init__(self, tasks: Sequence[Task], cores: int) -> None:
        context = multiprocessing.get_context("fork")
        self._cores = cores
        self._pipes: list[Connection] = []
        self._processes = []
        for task in tasks:
            ours, theirs = context.Pipe()
            self._pipes.append(ours)
            self._processes.append(context.Process(target=self._serve, args=(task, theirs)))
            self._processes[-1].start()
            theirs.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process, pipe in zip(self._processes, self._pipes, strict=True):
            process.kill()
            process.join()
            pipe.close()

    def ask(self, request: Any) -> list[Any]:
        """Every worker's reply, with at most `cores` of them running at once."""
        waiting, running, replies = list(self._pipes), list[Connection](), {}
        while waiting or running:
            while waiting and len(running) < self._cores:
                running.append(waiting.pop(0))
                running[-1].send(request)
            ready = wait(running)
            for pipe in [pipe for pipe in running if pipe in ready]:
                running.remove(pipe)
                try:
                    failure, replies[pipe] = pipe.recv()
                except EOFError:
                    failure = "it was killed, perhaps for lack of memory"
                if failure:
                    raise RuntimeError(f"A sampling process failed: {failure}")
        return [replies[pipe] for pipe in self._pipes]

    def _serve(self, task: Task, pipe: Connection) -> None:
        gc.freeze()  # a collection would visit, and so copy, all of the parent's objects
        for inherited in self._pipes:  # so that the parent's death closes every pipe
            inherited.close()

        def exchange(reply: Any) -> Any:
            pipe.send((None, reply))
            return pipe.recv()

        with suppress(EOFError, BrokenPipeError):
            try:
                pipe.send((None, task(pipe.recv(), exchange)))
            except Exception:
                pipe.send((traceback.format_exc(), None))
