"""Each browser's work. It lives in the server's memory, under a key that only that browser's cookie holds."""

import gc
import secrets
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field, replace

from softmax_lab.ui.runtime import internals, settings
from softmax_lab.ui.runtime.state import State
from softmax_lab.ui.runtime.tabs import Tab
from softmax_lab.ui.sources import Source

COOKIE = "softmax_lab"
NO_COOKIE = "connection:"  # starts the key of a visitor who sent no cookie, and so can never come back
MOST_VISITORS = 1000  # past this, closed workspaces with nothing of their own make way
MOST_CLOSED_TABS = 5  # that a workspace remembers, for a reload or a reopened tab
MOST_REASONS = 20_000

FORGOTTEN = "It was erased with “Forget my data now”."
_BOOT = secrets.token_hex(3)  # starts every id, so that one from before a restart is known as such

_workspaces: dict[str, "Workspace"] = {}
_reasons: OrderedDict[tuple[str, str], str] = OrderedDict()  # why each (cookie, id) is gone, oldest first
_lock = threading.RLock()


def _new_id() -> str:
    """Return a random id for a workspace or a table, prefixed with this server run's mark."""
    return _BOOT + secrets.token_hex(5)


@dataclass(eq=False)
class Workspace:
    """One browser's own tables, its shared page state and its tabs."""

    cookie: str = field(repr=False)
    id: str = field(default_factory=_new_id)
    tables: dict[str, Source] = field(default_factory=dict)  # by key, the least recently shown first
    states: dict[object, State] = field(default_factory=dict)
    tabs: dict[str, Tab] = field(default_factory=dict)  # by id
    took_files: bool = False
    seen: float = field(default_factory=time.monotonic)

    def store(self, source: Source) -> Source:
        """Keep an own table, in place of any with its key, and return it. One without a key is given a new one."""
        source = source if source.key else replace(source, key=_new_id())
        self.tables[source.key] = source
        return source

    def remove(self, key: str, reason: str) -> None:
        """Drop an own table and its results. Tabs that show it will give the reason, which is a whole sentence."""
        if self.tables.pop(key, None):
            _record_reason(self.cookie, key, reason)
        for tab in self.tabs_by_recency():
            if tab.key == key:
                tab.drop_results()
                tab.refresh()

    def why_gone(self, lost_id: str) -> str:
        """Return a sentence on why this browser no longer has the table or workspace with that id."""
        if reason := _reasons.get((self.cookie, lost_id)):
            return reason
        if lost_id.startswith(_BOOT):
            return "It can only be opened in the browser that uploaded it, and with the cookie that it had then."
        return "The server has been restarted since, and it keeps visitors' work in memory only."

    def tabs_by_recency(self) -> list[Tab]:
        """Return the tabs, the most recently used first."""
        return sorted(self.tabs.copy().values(), key=lambda tab: -tab.seen)

    def close_tabs(self, keep: int) -> None:
        """Drop the tabs whose browser has disconnected, except for the `keep` most recently used of them."""
        closed = [tab for tab in self.tabs_by_recency() if not internals.is_connected(tab.session_id)]
        for tab in closed[keep:]:
            self.tabs.pop(tab.id, None)

    @property
    def holds_work(self) -> bool:
        """Whether it has anything that an address can't bring back: a table, a file, a model or a drawing."""
        return bool(self.tables or self.took_files) or not all(state.is_blank for state in list(self.states.values()))


def workspace_for(cookie: str) -> Workspace:
    """Return the workspace of the browser with this cookie, making it if need be, and note that it is in use."""
    with _lock:
        if cookie not in _workspaces:
            _drop_one_if_full()
            _workspaces[cookie] = Workspace(cookie)
        _workspaces[cookie].seen = time.monotonic()
        return _workspaces[cookie]


def find_workspace(cookie: str) -> Workspace | None:
    """Return the workspace of the browser with this cookie, if it has one."""
    return _workspaces.get(cookie)


def all_workspaces() -> list[Workspace]:
    """Return every workspace, the most recently used first."""
    return sorted(_workspaces.copy().values(), key=lambda workspace: -workspace.seen)


def reason_lost(cookie: str, workspace_id: str) -> str | None:
    """Return why a workspace that held work was dropped, or None if it held none."""
    return _reasons.get((cookie, workspace_id))


def forget(workspace: Workspace) -> None:
    """Erase a workspace at its visitor's request, and stop its jobs."""
    _drop(workspace, FORGOTTEN)
    gc.collect()


def expire() -> None:
    """Drop the workspaces of visitors who have been away too long."""
    reason = f"It was left unused for {settings.KEEP_MINUTES:g} minutes, which is as long as this server keeps work."
    for workspace in all_workspaces():
        if time.monotonic() - workspace.seen > 60 * settings.KEEP_MINUTES:
            _drop(workspace, reason)


def _drop_one_if_full() -> None:
    """At MOST_VISITORS, drop the longest-idle workspace that is neither connected nor holds work to come back to.

    The others are never dropped for their number, since the memory budget bounds them.
    """
    if len(_workspaces) >= MOST_VISITORS:
        for workspace in reversed(all_workspaces()):
            connected = any(internals.is_connected(tab.session_id) for tab in workspace.tabs_by_recency())
            may_return = workspace.holds_work and not workspace.cookie.startswith(NO_COOKIE)
            if not (connected or may_return):
                del _workspaces[workspace.cookie]
                return


def _drop(workspace: Workspace, reason: str) -> None:
    """Remove a workspace, stop its jobs, and remember the reason for its tabs to give."""
    with _lock:
        _workspaces.pop(workspace.cookie, None)
        if workspace.holds_work:
            _record_reason(workspace.cookie, workspace.id, reason)
    for key in list(workspace.tables):
        workspace.remove(key, reason)
    for tab in workspace.tabs_by_recency():
        for slot in list(tab.jobs):
            tab.leave_job(slot)
        # An open page's callbacks may still refer to its tab, so the tab is emptied and not merely let go.
        tab.states, tab.downloads, tab.pending = {}, {}, None
    workspace.states, workspace.tabs = {}, {}


def _record_reason(cookie: str, lost_id: str, reason: str) -> None:
    """Remember why a browser's table or workspace is gone. Only the latest MOST_REASONS are kept."""
    with _lock:
        _reasons[cookie, lost_id] = reason
        while len(_reasons) > MOST_REASONS:
            _reasons.popitem(last=False)
