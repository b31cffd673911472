"""Proves that the sources which were on stayed on and regulating, once for a batch of values.

A batch is the values that are recorded with no use of an instrument between them. The proof comes
before the first of them is judged, and before anything changes the stimulus, since a value may
be recorded long after it was measured.
"""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext

from drivers.errors import BenchError, BoardFault, RigError
from reports.batch import Batch
from rig.bench.guard import BenchContext, Guard
from rig.bench.latch import BenchStopped
from rig.bench.rail import Rail
from rig.bench.safety import Rank
from rig.bench.tables import Table

READINGS = frozenset({"voltage", "current", "is_on", "is_limiting"})
SWITCHING_OFF = frozenset({"off", "release", "make_safe", "close"})


class Stimulus:
    def __init__(
        self, tables: Mapping[str, Table], guards: Mapping[str, Guard], bench: BenchContext
    ) -> None:
        """`guards` are those that are open at any moment."""
        self._tables, self._guards, self._bench = tables, guards, bench
        self._is_possible = bench.log.version >= 2  # an older log holds no such proof to replay
        self._batch = Batch()
        self._called: set[str] = set()
        """The switching instruments that were used since the last proof."""
        self._talked = bench.log.talkers
        """The same for the links and captures of all instruments."""
        self._failed_table, self._was_raised = "", False
        self._thread = threading.local()
        self._turns = {table.link_name: threading.RLock() for table in tables.values()}
        """One thread's proof must not break into another's use of the same instrument."""

    def batch(self, *, afresh: bool = False) -> Batch:
        """The batch of a value that is recorded now. The caller raises its failure, if any.

        `afresh` proves it again even if no instrument was used.
        """
        if afresh or self._called or self._talked:
            self._prove_all()
        self._was_raised = self._was_raised or not afresh
        return self._batch

    def begin_test(self) -> None:
        """What failed in an earlier test does not touch this one's values."""
        self._batch = Batch()

    @contextmanager
    def using(self, name: str, method: str) -> Iterator[None]:
        """Surrounds each call that a plan makes of an instrument that may switch something."""
        if getattr(self._thread, "is_inside", False):
            yield
            return
        if method not in READINGS:
            self._before_change(name, method)
        measured, was_live = self._was_measured(), name in self._bench.live_sources()
        try:
            with self._inside(name):
                yield
        except (BenchError, BoardFault) as error:
            # A plan may well catch an overload, as long as it measured nothing under it.
            is_off = name in self._bench.rails and not self._bench.rails[name].volts
            if is_off and (measured or isinstance(error, BenchError)):
                self._fail(name, error, was_raised=True)
            raise
        except Exception as error:
            if was_live and name not in self._bench.live_sources():
                self._fail(name, error, was_raised=True)
            raise
        finally:
            self._called.add(name)

    def prove_sources(self) -> None:
        """Proves those that are on, if any other instrument was used since the last proof."""
        if self._was_measured() or self._called - self._bench.rails.keys():
            for name in self._bench.live_sources():
                self.prove(name)

    def prove(self, name: str) -> None:
        """Proves one open table's stimulus. A failure goes to the batch, and is not raised."""
        if not self._is_possible:
            return
        try:
            if not self._bench.latch.reason:
                self._ask(name)
            elif name in self._bench.live_sources():
                self._bench.latch.check(name)
        except Exception as error:  # whatever a user's driver raises, its output must still go off
            self._fail(name, error, was_raised=False)

    def _ask(self, name: str) -> None:
        rail = self._bench.rails.get(name, Rail())
        inrushes = rail.inrushes
        with self._inside(name):
            self._guards[name].prove()
        if rail.inrushes > inrushes and self._was_measured():
            raise BenchError(
                f"{name} was still charging the board at its current limit while it was measured; "
                "wait for that, or raise the limit"
            )

    def _before_change(self, name: str, method: str) -> None:
        table, is_off = self._tables[name], method in SWITCHING_OFF
        if self._batch.failure and not is_off and self._was_raised and name == self._failed_table:
            self._batch = Batch()  # the plan knows of the failure, and tries again
        others = self._called - {name} or self._links_that_talked() - {table.link_name}
        # A source may have been measured by something that we cannot see, such as an operator.
        # A motor's stop waits for nothing.
        if (others or name in self._bench.rails) and not (is_off and table.rank is Rank.MOTOR):
            self._prove_all()
        if self._batch.failure and not (is_off or self._was_raised):
            self._was_raised = True
            raise self._batch.failure

    def _prove_all(self) -> None:
        rails = self._bench.rails
        sources = [name for name in self._guards if name in rails]
        overloaded = any(rail.may_overload for rail in rails.values())
        for name in sources + [n for n in self._guards if not (n in rails or overloaded)]:
            if not self._batch.failure:
                self.prove(name)
        self._called.clear()
        self._talked.clear()
        if not self._batch.failure:
            self._batch = Batch()

    def _fail(self, name: str, error: Exception, *, was_raised: bool) -> None:
        if self._is_possible and not self._batch.failure:
            if not isinstance(error, RigError):
                error = BenchError(f"{name}: its driver raised {type(error).__name__}: {error}")
            self._batch.failure, self._batch.was_stopped = error, isinstance(error, BenchStopped)
            self._failed_table, self._was_raised = name, was_raised

    def _links_that_talked(self) -> set[str]:
        tables = (name.partition(".")[0] for name in list(self._talked))
        return {self._tables[name].link_name for name in tables if name in self._tables}

    def _was_measured(self) -> bool:
        """Whether an instrument that only measures was used since the last proof."""
        switching = {t.link_name for t in self._tables.values() if t.rank is not None}
        return bool(self._links_that_talked() - switching)

    @contextmanager
    def _inside(self, name: str) -> Iterator[None]:
        before, self._thread.is_inside = getattr(self._thread, "is_inside", False), True
        turn = self._turns[self._tables[name].link_name]
        try:
            with turn if name in self._bench.rails else nullcontext():
                yield
        finally:
            self._thread.is_inside = before
