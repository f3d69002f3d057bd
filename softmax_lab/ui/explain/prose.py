"""The lesson's own words and formulas. Nothing of the visitor's may pass through here: it is Markdown and LaTeX."""

import re

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

# \feature{…} and the like colour a term. KaTeX takes only plain colours, so explain.css swaps each of these names
# for a shade that suits the theme, the same one that the term's numbers have.
TERMS = {
    "feature": "chocolate",
    "weight": "blueviolet",
    "score": "teal",
    "chance": "royalblue",
    "truth": "forestgreen",
    "loss": "crimson",
    "knob": "olive",
}
SYMBOLS = {
    r"\x": r"\feature{x}",
    r"\xf": r"\feature{x_f}",
    r"\pj": r"\chance{p_j}",
    r"\isj": r"\truth{\mathbf 1\{y{=}j\}}",
    r"\lam": r"\knob{\lambda}",
}


def coloured(source: str) -> str:
    spelled = re.sub(r"\\[a-z]+", lambda word: SYMBOLS.get(word[0], word[0]), source)
    return re.sub(rf"\\({'|'.join(TERMS)})(?={{)", lambda term: rf"\textcolor{{{TERMS[term[1]]}}}", spelled)


def named(term: str, body: str, label: str, above: bool = False) -> str:
    """A term in its colour, with a brace that says what it is."""
    brace = rf"\overbrace{{{body}}}^" if above else rf"\underbrace{{{body}}}_"
    return rf"\{term}{{{brace}{{\text{{{label}}}}}}}"


def say(*paragraphs: str) -> None:
    st.markdown(coloured("\n\n".join(paragraphs)))


def formula(*parts: str) -> str:
    """A paragraph that is one displayed formula."""
    return f"$$\n{' '.join(parts)}\n$$"


def trap(words: str) -> str:
    """A paragraph about a common mistake."""
    return f"> **A common slip.** {words}"


def panel(title: str, *paragraphs: str) -> DeltaGenerator:
    """An idea on the left. The visitor's numbers go in the place that this returns, on its right."""
    words, numbers = st.columns([5, 7], gap="large")
    with words:
        say(f"##### {title}", *paragraphs)
    return numbers


def derivation(title: str, *lines: tuple[str, str, str]) -> None:
    """Lines of a reason, a formula and its value."""
    rows = (rf"| {reason} | $\displaystyle {maths}$ | {value} |" for reason, maths, value in lines)
    say(f"##### {title}", "\n".join(["| Why | Line | Here |", "|---|---|--:|", *rows]))
