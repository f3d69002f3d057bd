"""The address bar names what a tab shows: an own table by an opaque key, and a public one by its link."""

import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from softmax_lab import ui
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui import links
from softmax_lab.ui.runtime import internals
from softmax_lab.ui.runtime.state import State, linked_options
from softmax_lab.ui.runtime.tabs import Tab
from softmax_lab.ui.runtime.workspaces import MOST_CLOSED_TABS, Workspace

TABLE, FILES = "table", "files"  # the parameters that name an own table, and the workspace of other own files


def new_tab(workspace: Workspace, query: Mapping[str, str]) -> Tab:
    """Return a tab for a browser that arrives with this query.

    A reload finds the tab that had this address, and so keeps what no address can carry, such as a typed row. A query
    that names no table goes on from the latest tab.
    """
    known = workspace.tabs_by_recency()
    if same := [tab for tab in known if query and tab.address == query]:
        closed = [tab for tab in same if not internals.is_connected(tab.session_id)]
        if closed:
            workspace.tabs.pop(closed[0].id, None)
        return (closed or same)[0].copy()
    workspace.close_tabs(keep=MOST_CLOSED_TABS)
    usable = [tab for tab in known if not (tab.table_is_gone or tab.lost_files)]
    tab = usable[0].copy() if usable and not query.keys() & {"data", TABLE} else Tab(workspace)
    if query:
        go_to(tab, query)
    return tab


def go_to(tab: Tab, query: Mapping[str, str]) -> None:
    """Make a tab show what a query names. Linked fields that the query doesn't mention return to their defaults."""
    if own := tab.workspace.tables.get(query.get(TABLE, "")):
        usual = {name: TrainingSpec.of("").options[name] for name in links.OPTION_CHOICES}
        tab.open(replace(own, spec=own.spec.updated(**usual | links.parse_values(query, links.OPTION_CHOICES))))
    elif query.get(TABLE):
        tab.show(query[TABLE])
    elif source := links.from_link(query):
        tab.open(source)
    if query.get(FILES, tab.workspace.id) != tab.workspace.id:
        tab.lost_files = query[FILES]
    if tab.table_is_gone:
        return
    for kind, choices in _linked_states().items():
        defaults = {name: getattr(kind, name) for name in choices}
        vars(tab.state(kind)).update(defaults | links.parse_values(query, choices))


def query_of(tab: Tab) -> dict[str, str]:
    """Return the query that names what a tab shows. It holds no name or cell of a visitor's own table."""
    files = tab.lost_files or (tab.workspace.id if tab.shows_own_files else "")
    own_files = {FILES: files} if files else {}
    if tab.table_is_gone:
        return {TABLE: tab.key} | own_files
    if tab.source.public:
        query = links.to_link(tab.source)
    else:
        query = {TABLE: tab.key} | links.changed_options(tab.spec, TrainingSpec.of(""))
    for kind, choices in _linked_states().items():
        for name, options in choices.items():
            value = getattr(tab.state(kind), name)
            if value != getattr(kind, name) and value is not None and value in options:
                query[name] = links.format_value(value)
    return query | own_files


@cache
def _linked_states() -> dict[type[State], dict[str, Sequence[Any]]]:
    """The state classes with linked fields. A link may speak of a page that has not run, so all are imported here."""
    for package in pkgutil.iter_modules(ui.__path__, f"{ui.__name__}."):
        if package.ispkg and find_spec(f"{package.name}.state"):
            import_module(f"{package.name}.state")
    return {kind: choices for kind in State.declared if (choices := linked_options(kind))}
