# SPDX-License-Identifier: GPL-3.0-or-later
"""Scans many files at once, and prints their signals in the order of the files."""

from __future__ import annotations

import argparse
import contextlib
import functools
import queue
import shutil
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from pathlib import Path

from tqdm import tqdm

from . import arguments, searching, workers
from .folders import Input
from .journal import Journal, Result
from .outputs import Outputs
from .running import MISTAKES, complain
from .signals import Printer

AHEAD = 1000
"""The most files that are under way, or wait in memory for an earlier one."""


class Batch:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.journal = options, Journal(options)
        self._running: dict[Future[Result], int] = {}
        self._outcomes: dict[int, Result | BaseException] = {}
        self._finished: queue.SimpleQueue[Future[Result] | None] = queue.SimpleQueue()
        self._interrupted = False
        self._resumed = 0
        self._extracted_before = functools.cache(searching.extracted_files)

    def run(self, inputs: list[Input]) -> int:
        """Return how many files failed."""
        self._inputs, address = inputs, self.options.scheduler
        place = (
            workers.on_cluster(address)
            if address
            else workers.on_this_machine(self.options.device)
        )
        try:
            with place as submit, self._deferring_ctrl_c():
                failures = self._work_through(submit)
        finally:
            for given in inputs:  # Dask may have redone even those that were finished
                self._clear_attempts(given)
        if self._resumed:
            note = f"resumed with {self._resumed} of {len(inputs)} files done"
            print(f"cuband: {note}", file=sys.stderr)
        if not failures:
            for given in inputs:
                self.journal.forget(given)
        return failures

    @contextlib.contextmanager
    def _deferring_ctrl_c(self) -> Iterator[None]:
        """Raised at any point, it can leave a future locked, and its worker then hangs.

        So it is raised between two files. A second one kills.
        """

        def note(*_: object) -> None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            self._interrupted = True
            self._finished.put(None)

        usual_handler = signal.signal(signal.SIGINT, note)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, usual_handler)

    def _check_ctrl_c(self) -> None:
        if self._interrupted:
            raise KeyboardInterrupt

    def _work_through(self, submit: workers.Submit) -> int:
        started = failures = 0
        count = len(self._inputs)
        for index in tqdm(range(count), unit="file", leave=False, disable=None):
            while started < min(count, index + AHEAD):
                self._start(started, submit)
                started += 1
                self._check_ctrl_c()
            while index not in self._outcomes:
                if future := self._finished.get():
                    self._settle(self._running.pop(future), future)
                self._check_ctrl_c()
            failures += not searching.succeeds(functools.partial(self._report, index))
            self._check_ctrl_c()
        return failures

    def _start(self, index: int, submit: workers.Submit) -> None:
        given = self._inputs[index]
        try:
            result = self.journal.recall(given)
            if result and self._publish(given, result):
                self._outcomes[index] = result
                self._resumed += 1
                return
            if self.options.extract:
                earlier = self._extracted_before(self.options.extract / given.subfolder)
                taken = earlier.get(given.output_stem.name, [])
                Outputs(self.options.force).check_free(taken)
        except MISTAKES as error:
            self._outcomes[index] = error
            return
        name = given.absolute_name if self.options.scheduler else given.name
        own = arguments.changed(self.options, files=[], extract=self._attempts(given))
        future = submit(workers.Task(given, name, own))
        self._running[future] = index
        future.add_done_callback(self._finished.put)

    def _settle(self, index: int, future: Future[Result]) -> None:
        given = self._inputs[index]
        try:
            result = self._outcomes[index] = future.result()
            # In this order, a rerun can finish what a crash interrupts.
            self.journal.record(given, result)
            if not self._publish(given, result):
                raise OSError(f"its worker does not share {self.options.extract} with us")
            if not self.options.scheduler:
                result.warnings = []  # its source has logged them here
        except CancelledError:
            raise  # with its cluster
        except Exception as error:
            self._outcomes[index] = error

    def _publish(self, given: Input, result: Result) -> bool:
        """Move the extracted signals to their place. False if any is missing."""
        moves = {
            path: self.options.extract / given.subfolder / path.name
            for path in map(Path, result.extracted)
        }
        if not all(path.exists() or target.exists() for path, target in moves.items()):
            return False
        for path, target in moves.items():
            if path.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                path.replace(target)
        self._discard_attempts(given)
        return True

    def _attempts(self, given: Input) -> Path | None:
        """The hidden folder in which workers save what they extract."""
        folder: Path | None = self.options.extract
        return folder and folder.absolute() / f".cuband-{self.journal.key(given)}.part"

    def _clear_attempts(self, given: Input) -> None:
        """A recorded result may be half moved, so finish that first."""
        if (folder := self._attempts(given)) and folder.exists():
            if result := self.journal.recall(given):
                self._publish(given, result)
            self._discard_attempts(given)

    def _discard_attempts(self, given: Input) -> None:
        if folder := self._attempts(given):
            shutil.rmtree(folder, ignore_errors=True)

    def _report(self, index: int) -> None:
        given, outcome = self._inputs[index], self._outcomes.pop(index)
        if isinstance(outcome, BaseException):
            raise _naming(given, outcome)
        for warning in outcome.warnings:
            complain(ValueError(f"{given.name}: {warning}"))
        printer = Printer(self.options.json, len(outcome.signals))
        for found in outcome.signals:
            printer.add(found)
        printer.finish(given.name, outcome.seconds)
        searching.check_overloads(given.name, outcome.overloads)


def _naming(given: Input, error: BaseException) -> BaseException:
    """Among many files, a message must say which one it is about."""
    if not isinstance(error, MISTAKES):
        return ValueError(f"{given.name}: {type(error).__name__}: {error}")
    if str(given.path) in str(error):
        return error
    return ValueError(f"{given.name}: {error}")
