"""What the pages run on. These names are all that a page needs, and docs/pages.md shows how to use them."""

from softmax_lab.ui.runtime.downloads import download, picture_url
from softmax_lab.ui.runtime.results import computed, derived, postponed
from softmax_lab.ui.runtime.session import current, end_page, follow, tab
from softmax_lab.ui.runtime.settings import shared_model
from softmax_lab.ui.runtime.state import BrowserState, TableState, TabState, linked
from softmax_lab.ui.runtime.widgets import action, adjusting, bind, bound, setting, uploader

__all__ = [
    "BrowserState",
    "TabState",
    "TableState",
    "action",
    "adjusting",
    "bind",
    "bound",
    "computed",
    "current",
    "derived",
    "download",
    "end_page",
    "follow",
    "linked",
    "picture_url",
    "postponed",
    "setting",
    "shared_model",
    "tab",
    "uploader",
]
