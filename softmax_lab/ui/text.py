"""Putting words on a page so that users' text stays text."""

import html
import re

import streamlit as st

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, :emoji: and arrows are found after escapes are undone, so an invisible joiner has to break them up.
_TRIGGERS = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)


def literal(words: object) -> str:
    """Escape text for wherever Streamlit renders Markdown: labels, options, captions, messages, metrics and help."""
    return _PUNCTUATION.sub(r"\\\g<0>", _TRIGGERS.sub("\u2060", " ".join(str(words).split())))


def answer(headline: str, detail: str = "") -> None:
    """Show the plain sentence that opens a page. Both parts are taken as they are, not as Markdown."""
    st.html(f'<p class="lab-answer" role="status"><b>{html.escape(headline)}</b> {html.escape(detail)}</p>')
