"""A browser tab's own view of its workspace: which table it shows, with which settings."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from softmax_lab.errors import InputError
from softmax_lab.examples import EXAMPLES, FIRST_EXAMPLE
from softmax_lab.tables import AUTOMATIC, Dialect, Table
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.links import OPTION_CHOICES, options_in_force
from softmax_lab.ui.runtime.jobs import Job
from softmax_lab.ui.runtime.state import BrowserState, State, TableState
from softmax_lab.ui.sources import GENERATED, File, Generator, Source, example, generated

if TYPE_CHECKING:
    from softmax_lab.ui.runtime.workspaces import Workspace

S = TypeVar("S", bound=State)


@dataclass(frozen=True)
class PendingUpload:
    """A file that a tab has been asked to open, and has not opened yet."""

    file: File
    dialect: Dialect = AUTOMATIC
    rereads: str = ""  # the key of the table that this is another reading of
    error: str = ""  # why it could not be read


@dataclass(eq=False)
class Tab:
    """One browser tab.

    Each training option has one owner. Those in `OPTION_CHOICES`, such as the learning rate, belong to the tab. The
    rest, such as the target and the columns left out, belong to an own table, so all its tabs agree on them. A
    public table is defined by its link, so there the tab owns them all.
    """

    workspace: Workspace = field(repr=False)
    key: str = FIRST_EXAMPLE  # the `Source.key` of the table on show
    generator: Generator = field(default_factory=Generator)
    last_example: str = FIRST_EXAMPLE
    options: dict[str, dict[str, Any]] = field(default_factory=dict)  # for each table, by key
    states: dict[object, State] = field(default_factory=dict)
    pending: PendingUpload | None = None
    jobs: dict[str, Job] = field(default_factory=dict)  # the latest of each kind of work, with its result
    stopped: Hashable = None  # the key of the job that the visitor stopped
    downloads: dict[str, tuple[str, Callable[[], bytes | str]]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)  # to be shown once
    address: dict[str, str] = field(default_factory=dict)  # the query that was last put in the address bar
    shows_own_files: bool = False  # the page uses a file or model of the visitor's, besides the table
    lost_files: str = ""  # the id of the workspace that held the files which the address speaks of, if it is gone
    running: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    session_id: str = ""
    seen: float = 0.0

    @cached_property
    def source(self) -> Source:
        """The table on show, with this tab's spec. Other tabs can't change it in the middle of a run."""
        if self.table_is_gone:
            raise InputError(f"Your table is gone. {self.workspace.why_gone(self.key)}")
        return self._latest_source()

    @property
    def table(self) -> Table:
        """The table on show."""
        return self.source.table

    @property
    def spec(self) -> TrainingSpec:
        """The training options in force."""
        return self.source.spec

    @property
    def table_is_gone(self) -> bool:
        """Whether the tab names an own table that the workspace no longer holds."""
        return not (self.key == GENERATED or self.key in EXAMPLES or self.key in self.workspace.tables)

    @property
    def is_out_of_date(self) -> bool:
        """Whether another tab has changed the table, or the choice of its columns, since this one was drawn."""
        if self.table_is_gone:
            return True
        latest = self._latest_source()
        return (latest.table.digest, latest.spec) != (self.table.digest, self.spec)

    def refresh(self) -> None:
        """Drop the cached `source`, so that its next use sees what other tabs have changed."""
        vars(self).pop("source", None)

    def show(self, key: str) -> None:
        """Turn to a table as this tab last had it: GENERATED, an example's name, or the key of an own table."""
        self.key, self.lost_files = key, ""
        self.refresh()
        if key in EXAMPLES:
            self.last_example = key
        elif key in self.workspace.tables:
            self.workspace.tables[key] = stored = self.workspace.tables.pop(key)  # last in line to be forced out
            self.options.setdefault(key, _tab_options(options_in_force(stored.spec)))

    def open(self, source: Source) -> None:
        """Turn to a source, with the spec that it carries. An own table joins the workspace, or replaces its key's."""
        options = options_in_force(source.spec)
        if isinstance(source.made_from, Generator):
            self.generator = source.made_from
        if not source.public:
            source, options = self.workspace.store(source), _tab_options(options)
        self.options[source.key] = options
        self.show(source.key)

    def adjust(self, **changes: Any) -> None:
        """Change training options by name. Those that the optimiser doesn't use are kept for when it does."""
        self.spec.updated(**changes)  # refuses unknown names before anything is stored
        if own := self.workspace.tables.get(self.key):
            self.workspace.store(replace(own, spec=own.spec.updated(**changes)))
            changes = _tab_options(changes)
        self.options[self.key] = self.options.get(self.key, {}) | changes
        self.refresh()

    def state(self, kind: type[S]) -> S:
        """Return the instance of a state class that applies to this tab now, making it on first use."""
        states = self.workspace.states if issubclass(kind, BrowserState) else self.states
        key = (kind, self.key, self.table.names, self.spec.target) if issubclass(kind, TableState) else kind
        if key not in states:
            states[key] = kind()
        return cast(S, states[key])

    def notify(self, text: str) -> None:
        """Tell the visitor something once, on the next page that they see. The text is plain, not Markdown."""
        self.notices.append(text)

    def copy(self) -> Tab:
        """Return a new tab with the same view and results, which goes its own way from now on."""
        return Tab(
            self.workspace,
            self.key,
            self.generator,
            self.last_example,
            dict(self.options),
            {key: state.copy() for key, state in self.states.copy().items()},
            self.pending,
            dict(self.jobs),
            self.stopped,
            shows_own_files=self.shows_own_files,
            lost_files=self.lost_files,
        )

    def drop_results(self) -> None:
        """Let go of finished jobs and of the downloads made from them. The next run computes them again."""
        self.jobs = {slot: job for slot, job in self.jobs.copy().items() if not job.done.is_set()}
        self.downloads = {}

    def leave_job(self, slot: str) -> None:
        """Stop waiting for a slot's job, which stops too unless another tab waits for it."""
        if job := self.jobs.pop(slot, None):
            job.leave(self.id)

    def _latest_source(self) -> Source:
        """Return the tab's table as it is stored now, uncached, with this tab's options applied to its spec."""
        if self.key == GENERATED:
            stored = generated(self.generator)
        else:
            stored = example(self.key) if self.key in EXAMPLES else self.workspace.tables[self.key]
        return replace(stored, spec=stored.spec.updated(**self.options.get(self.key, {})))


def _tab_options(options: dict[str, Any]) -> dict[str, Any]:
    """Return those of the options that belong to a tab, and not to an own table."""
    return {name: value for name, value in options.items() if name in OPTION_CHOICES}
