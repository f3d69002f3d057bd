"""Two visitors with two tabs each, doing things in any order, beside a simple model of what each should see."""

import re
import secrets
from dataclasses import dataclass, field

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from softmax_lab.ui.runtime import workspaces
from softmax_lab.ui.runtime.widgets import DROPPED
from softmax_lab.ui.text import literal
from tests.support.pages import PageTest, open_tab

LESSON = {"data": "moons", "data_rows": "30", "steps": "5"}
PAGES = ("data", "train", "explain", "evaluate", "coefficients", "predict", "draw")
MARK = re.compile(r"(?:anna|ben)\d+x")  # every column and class of a table carries that table's mark
any_tab, any_number = st.integers(0, 3), st.integers(0, 11)


def marked_csv(mark):
    """A small table in which `leak` gives the answer away, so that Evaluate has a remedy to offer."""
    y = np.arange(40) % 2
    size, age = np.random.default_rng(0).normal(size=(2, 40)).round(2)
    rows = [f"{a},{b},{'pq'[c]},{mark}{'AB'[c]}\n" for a, b, c in zip(size + y / 2, age, y, strict=True)]
    return f"size{mark},age{mark},leak{mark},class{mark}\n{''.join(rows)}".encode()


def file_name(mark):
    return f"{mark.removesuffix('x')}.csv"


@dataclass
class Visitor:
    name: str
    cookie: str = field(default_factory=secrets.token_urlsafe)
    left_out: dict[str, frozenset[str]] = field(default_factory=dict)  # for each table that the server should hold
    why_gone: dict[str, str] = field(default_factory=dict)


@dataclass
class Window:
    visitor: Visitor
    app: PageTest
    page: str = "data"
    table: str | None = None  # its mark, or None for the lesson's points
    drawn_with: frozenset[str] | None = None  # the columns that were left out when the page was drawn

    @property
    def text(self):
        return " ".join(str(getattr(node, "proto", "")) for node in self.app.main)

    def find(self, kind, words):
        return next((widget for widget in getattr(self.app, kind) if words in widget.label), None)


class TwoVisitors(RuleBasedStateMachine):
    windows = ()

    @initialize()
    def arrive(self):
        visitors, self.uploads = (Visitor("anna"), Visitor("ben")), 0
        self.windows = [Window(one, open_tab(LESSON, one.cookie).go_to("data")) for one in visitors for _ in range(2)]
        for first, second in ((0, 1), (2, 3)):  # each starts with one table in both tabs, and a remedy on show
            self.upload(first)
            self.copy_address(second, first)
            self.change_page(second, "evaluate")

    def teardown(self):
        for window in self.windows:
            workspaces.forget(workspaces.workspace_for(window.visitor.cookie))

    @rule(number=any_tab)
    def upload(self, number):
        window = self.change_page_of(number, "data")
        self.uploads += 1
        window.table = mark = f"{window.visitor.name}{self.uploads}x"
        window.app.file_uploader[0].set_value((file_name(mark), marked_csv(mark), "text/csv")).run()
        window.visitor.left_out[mark] = frozenset()
        self.check(window)

    @rule(number=any_tab)
    def upload_a_bad_file(self, number):
        window = self.change_page_of(number, "data")
        window.app.file_uploader[0].set_value(("empty.csv", b"\n", "text/csv")).run()
        assert "was not opened" in window.app.error[0].value
        window.find("button", "Dismiss").click().run()
        self.check(window)

    @rule(number=any_tab, page=st.sampled_from(PAGES))
    def change_page(self, number, page):
        self.change_page_of(number, page)

    @rule(number=any_tab, choice=any_number)
    def switch_table(self, number, choice):
        window = self.change_page_of(number, "data")
        if picker := window.find("selectbox", "Your tables"):
            window.table = list(window.visitor.left_out)[choice % len(window.visitor.left_out)]
            tables = window.app.mine.workspace.tables
            picker.set_value(next(key for key in tables if tables[key].title == file_name(window.table))).run()
            self.check(window)

    @precondition(lambda self: self.offering("selectbox", "Kind of age"))
    @rule(choice=any_number, keep=st.booleans())
    def edit_a_column(self, choice, keep):
        windows = self.offering("selectbox", "Kind of age")
        window = windows[choice % len(windows)]
        box, wanted = window.find("selectbox", "Kind of age"), "number" if keep else "leave out"
        if box.value != wanted:
            box.set_value(wanted).run()
            left_out, column = window.visitor.left_out, {f"age{window.table}"}
            if applied := window.table in left_out:
                left_out[window.table] = left_out[window.table] - column if keep else left_out[window.table] | column
            self.check(window, dropped=not applied)

    @precondition(lambda self: self.offering("button", "Leave out"))
    @rule(choice=any_number)
    def press_a_remedy(self, choice):
        windows = self.offering("button", "Leave out")
        window = windows[choice % len(windows)]
        window.find("button", "Leave out").click().run()
        left_out = window.visitor.left_out
        if applied := left_out.get(window.table) == window.drawn_with:
            left_out[window.table] |= {f"leak{window.table}"}
        self.check(window, dropped=not applied)

    @rule(number=any_tab, source=any_tab)
    def copy_address(self, number, source):
        """From itself, this is a reload. From the other visitor, it must open nothing of theirs."""
        window, other = self.windows[number], self.windows[source]
        window.app = open_tab(dict(other.app.query_params), window.visitor.cookie).go_to(other.page)
        window.page, window.table = other.page, other.table
        self.check(window)

    @rule(number=any_tab)
    def reload(self, number):
        self.copy_address(number, number)

    @rule(number=any_tab)
    def open_a_lesson(self, number):
        window = self.windows[number]
        window.app, window.page, window.table = open_tab(LESSON, window.visitor.cookie).go_to("train"), "train", None
        self.check(window)

    @rule(number=any_tab)
    def expire(self, number):
        visitor = self.windows[number].visitor
        workspaces.workspace_for(visitor.cookie).seen -= 1e9
        workspaces.expire()
        self.lose_tables(visitor, "left unused")

    @rule(number=any_tab)
    def forget(self, number):
        window = self.windows[number]
        window.find("button", "Forget my data now").click().run()
        self.lose_tables(window.visitor, "It was erased")
        self.check(window)

    @invariant()
    def nothing_crosses_between_visitors(self):
        for window in self.windows:
            names = re.findall(r"(anna|ben)\d", window.text + str(window.app.query_params))
            assert set(names) <= {window.visitor.name}

    def change_page_of(self, number, page):
        window = self.windows[number]
        window.page = page
        window.app.go_to(page)
        self.check(window)
        return window

    def offering(self, kind, words):
        return [window for window in self.windows if window.table and window.find(kind, words)]

    def lose_tables(self, visitor, reason):
        visitor.why_gone |= dict.fromkeys(visitor.left_out, reason)
        visitor.left_out = {}

    def check(self, window, dropped=False):
        """A page that has just been drawn raised nothing, and shows its own table or else says why it can't."""
        app, visitor = window.app, window.visitor
        assert not app.exception and not app.error
        assert (literal(DROPPED) in [toast.value for toast in app.toast]) == dropped
        window.drawn_with = visitor.left_out.get(window.table)
        names = {popover.proto.popover.label for popover in app.get("popover")}
        marks = set(MARK.findall(window.text))
        if window.table is None:
            assert "moons" in names and not marks
        elif window.drawn_with is None:
            assert "Your upload is gone" in window.text and not marks and not app.mine.downloads
            assert visitor.why_gone.get(window.table, "only be opened in the browser") in window.text
        else:
            assert literal(file_name(window.table)) in names
            assert marks == {window.table} or (window.page == "draw" and not marks)
            assert set(app.mine.spec.data.ignore) == window.drawn_with
            if window.page == "predict":
                assert set(MARK.findall(app.downloaded("Download CSV").decode())) == {window.table}


TestTwoVisitors = TwoVisitors.TestCase
TestTwoVisitors.settings = settings(
    derandomize=True, max_examples=8, stateful_step_count=25, deadline=None, suppress_health_check=list(HealthCheck)
)
