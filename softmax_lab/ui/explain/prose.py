"""The page's own words and formulas. Nothing of the visitor's may pass through here: it is Markdown and LaTeX."""

import re
from enum import IntEnum, auto

import streamlit as st

from softmax_lab.ui.learn.state import presenting


class Equation(IntEnum):
    """The numbered equations, in the order of the page and of docs/maths.md."""

    STANDARDISING = auto()
    LOGIT = auto()
    SOFTMAX = auto()
    PREDICTION = auto()
    BOUNDARY = auto()
    ROW_LOSS = auto()
    LOSS = auto()
    LIKELIHOOD = auto()
    PENALISED_LOSS = auto()
    LOGIT_GRADIENT = auto()
    WEIGHT_GRADIENT = auto()
    GRADIENT = auto()
    DESCENT = auto()
    STOCHASTIC_DESCENT = auto()
    CONVEXITY = auto()
    SHIFT = auto()
    WEIGHT_DECAY = auto()
    SIGMOID = auto()


# \feature{…} and the like colour a term. KaTeX takes only plain colours, so explain.css swaps each of these names
# for a shade that suits the theme, the same one that the term's numbers have.
TERMS = {
    "feature": "chocolate",
    "weight": "blueviolet",
    "logit": "teal",
    "probability": "royalblue",
    "truth": "forestgreen",
    "loss": "crimson",
    "setting": "olive",
}
SYMBOLS = {
    r"\x": r"\feature{x}",
    r"\xf": r"\feature{x_f}",
    r"\pj": r"\probability{p_j}",
    r"\yj": r"\truth{y_j}",
    r"\lam": r"\setting{\lambda}",
    r"\rate": r"\setting{\alpha}",
}


def named(term: str, body: str, label: str, above: bool = False) -> str:
    """Return LaTeX for a term in its colour, with a brace that says what it is."""
    brace = rf"\overbrace{{{body}}}^" if above else rf"\underbrace{{{body}}}_"
    return rf"\{term}{{{brace}{{\text{{{label}}}}}}}"


def formula(*parts: str, number: Equation | None = None) -> str:
    """Return a paragraph that is one displayed formula."""
    tag = "" if number is None else rf" \tag{{{number}}}"
    return f"$$\n{' '.join(parts)}{tag}\n$$"


def common_mistake(words: str) -> str:
    """Return a paragraph that warns of a mistake."""
    return f"> **A common mistake.** {words}"


def teach(title: str, *paragraphs: str) -> None:
    """Show a panel's title, formulas and words. A presentation leaves the words to the speaker."""
    shown = [paragraph for paragraph in paragraphs if paragraph.startswith("$$") or not presenting()]
    st.markdown(_coloured("\n\n".join([f"#### {title}", *shown])), anchors=False)


def _coloured(source: str) -> str:
    """Return the source with SYMBOLS spelled out, and each of TERMS turned into a KaTeX colour."""
    spelled = re.sub(r"\\[a-z]+", lambda word: SYMBOLS.get(word[0], word[0]), source)
    return re.sub(rf"\\({'|'.join(TERMS)})(?={{)", lambda term: rf"\textcolor{{{TERMS[term[1]]}}}", spelled)
