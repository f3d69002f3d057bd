"""`softmax_lab.stats`: coefficients with standard errors, joint tests and marginal effects."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from softmax_lab.api.tables import as_names, as_table
from softmax_lab.errors import InputError
from softmax_lab.inference import InferenceSpec, Statistics, analyse, basis, fit_figures, headline
from softmax_lab.io import write
from softmax_lab.io.saving import save
from softmax_lab.progress import Progress, unwatched
from softmax_lab.schema import Kind, all_notices, as_numbers, column_named, profile
from softmax_lab.tables import Table, spell
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.specs import DataSpec, propose

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

    from softmax_lab.api.tables import Data

FORMATS = ("csv", "xlsx", "docx", "html", "htm", "tex")


@dataclass(frozen=True)
class StatsOptions:
    """Each field is the option of `softmax-lab stats` with that name."""

    target: str | None = None
    columns: Iterable[str] | str | None = None
    ignore: Iterable[str] | str = ()
    reference: object = None
    baseline: Mapping[str, object] = field(default_factory=dict)
    interact: Sequence[Sequence[str]] | Sequence[str] = ()  # pairs of columns, or one pair
    curve: Iterable[str] | str = ()
    frequency: str | Literal[False] | None = None  # None looks for a column of counts, and False says there is none
    weights: str | None = None
    robust: bool = False
    cluster: str | None = None
    strata: str | None = None
    firth: bool = False

    def specs(self, table: Table) -> tuple[DataSpec, InferenceSpec]:
        """Return the specs that these options ask for, with each column named as the table spells it."""

        def named(names: object) -> tuple[str, ...]:
            return tuple(column_named(table, name).name for name in as_names(names))

        def optional(name: object) -> str | None:
            return None if name is None else column_named(table, spell(name)).name

        is_one_pair = all(isinstance(name, str) for name in self.interact) and len(self.interact) > 0
        pairs = [named(pair) for pair in ([self.interact] if is_one_pair else self.interact)]
        if any(len(pair) != 2 for pair in pairs):
            raise InputError("The option interact takes pairs of columns, as in [('age', 'sex')].")
        if not isinstance(self.baseline, Mapping):
            raise InputError("The option baseline takes a level for each column, as in {'ses': 'low'}.")
        ignored = named(self.ignore)
        spec = InferenceSpec(
            columns=None
            if self.columns is None
            else tuple(name for name in named(self.columns) if name not in ignored),
            reference=None if self.reference is None else spell(self.reference),
            baselines=tuple((named(name)[0], spell(level)) for name, level in self.baseline.items()),
            interactions=tuple((a, b) for a, b in pairs),
            curves=named(self.curve),
            robust=bool(self.robust),
            cluster=optional(self.cluster),
            strata=optional(self.strata),
            firth=bool(self.firth),
        )
        data = DataSpec(
            propose(table, optional(self.target)).target,
            kinds=_implied_kinds(table, spec),
            # A baseline turns a numeric column into a category, which must keep its missing-value codes.
            missing=tuple((name, codes) for name, _ in spec.baselines if (codes := _missing_codes(table, name))),
            ignore=ignored,
            group=spec.cluster,
            frequency="" if self.frequency is False else optional(self.frequency),
            weights=optional(self.weights),
        )
        return data, spec


@dataclass(frozen=True, eq=False, repr=False)
class StatsResult:
    """A coefficient table with its tests and marginal effects, as DataFrames, Plotly figures and files."""

    statistics: Statistics
    notices: list[str]  # about the fit first, then about how the table was read

    @classmethod
    def of(cls, table: Table, options: StatsOptions, progress: Progress = unwatched) -> "StatsResult":
        """Analyse a table. Raises InputError if the options can't be applied to it."""
        data, spec = options.specs(table)
        statistics = analyse(Dataset.of(table, data), spec, progress)
        return cls(statistics, [*statistics.notices, *all_notices(table, data.target, data.kinds, data.missing)])

    @property
    def coefficients(self) -> "pd.DataFrame":
        """One row for each class and term, with its estimate, standard error, test, interval and odds ratio."""
        return _to_dataframe(coefficient.record() for coefficient in self.statistics.coefficients)

    @property
    def tests(self) -> "pd.DataFrame":
        """One row for the joint test of each column, interaction and curve."""
        return _to_dataframe(test.record() for test in self.statistics.tests)

    @property
    def marginal_effects(self) -> "pd.DataFrame":
        """The average marginal effects: one row for each class and each numeric column or category level."""
        return _to_dataframe(effect.record() for effect in self.statistics.effects)

    def adjusted_probabilities(self, column: str, by: str | None = None) -> "pd.DataFrame":
        """Return each class's mean probability at values of a column, for each value of `by` if that is given."""
        return _to_dataframe(self.statistics.margins.adjusted_probabilities(column, by).records())

    def forest_plot(self) -> "go.Figure":
        """Return the odds ratios with their 95% intervals. Of many, it shows those with the largest |z|."""
        from softmax_lab.reporting.coefficients import forest, forest_height, plotted
        from softmax_lab.reporting.plotly_figure import plotly_figure

        if not self.statistics.has_odds_ratios:
            raise InputError(f"There are no odds ratios to plot. {headline(self.statistics)}")
        return plotly_figure(forest(self.statistics), forest_height(plotted(self.statistics)) + 30)

    def probability_plot(self, column: str, by: str | None = None) -> "go.Figure":
        """Plot `adjusted_probabilities` with 95% bands. `by` defaults to the column's interaction partner."""
        from softmax_lab.reporting.adjusted import probability_plot, probability_plot_height
        from softmax_lab.reporting.plotly_figure import plotly_figure

        margins = self.statistics.margins
        adjusted = margins.adjusted_probabilities(column, by or margins.partner(column))
        outcome = self.statistics.only_outcome
        return plotly_figure(probability_plot(adjusted, outcome), probability_plot_height(adjusted, outcome))

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with --json."""
        return self.statistics.record() | {"notices": self.notices}

    def to_bytes(self, extension: str, progress: Progress = unwatched) -> bytes:
        """Return a file's bytes: full-precision coefficients (csv, xlsx) or a publication table (docx, html, tex)."""
        from softmax_lab.reporting import paper_formats
        from softmax_lab.reporting.paper import paper_table

        if extension not in FORMATS:
            raise InputError(f"The table can be saved as {', '.join(FORMATS)}, and not as “{extension}”.")
        if extension in ("csv", "xlsx"):
            return write(self.statistics.table(), "csv" if extension == "csv" else "xlsx")
        writers = {"docx": paper_formats.paper_docx, "tex": paper_formats.paper_latex}
        return writers.get(extension, paper_formats.paper_html)(paper_table(self.statistics, progress))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table in the format that the path's extension names, as `to_bytes` does."""
        save(Path(path), self.to_bytes(Path(path).suffix.lower().removeprefix(".") or "csv"))

    def summary(self) -> list[str]:
        """Return the headline finding, the data and method behind it, and the measures of fit, as lines of text."""
        figures = "   ".join(f"{name} {value}" for name, value in fit_figures(self.statistics).items())
        return [line for line in (headline(self.statistics), basis(self.statistics), figures) if line]

    def __repr__(self) -> str:
        table = self.statistics.table(rounded=True).to_frame().to_string(index=False)
        return "\n".join([*self.summary(), *self.notices, "", table])

    def _repr_html_(self) -> str:
        answer, *details = map(escape, [*self.summary(), *self.notices])
        parts = [f"<p><b>{answer}</b></p>", *(f"<p>{line}</p>" for line in details)]
        for table in (self.statistics.table(rounded=True), self.statistics.tests_table(rounded=True)):
            parts += [f"<p><b>{table.name[0].upper()}{table.name[1:]}</b></p>", table.to_frame().to_html(index=False)]
        # These classes keep a notebook from reading dollar signs in users' text as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/html": self._repr_html_(), "text/plain": repr(self)}, raw=True)
        if self.statistics.has_odds_ratios:
            display(self.forest_plot())


def stats(data: "Data", target: str | None = None, *, progress: Progress = unwatched, **options: Any) -> StatsResult:
    """Fit an unpenalised multinomial logistic regression to a DataFrame, or to the file at a path.

    The keywords are the options of `softmax-lab stats`, such as `baseline={"ses": "low"}`, `interact=[("age", "sex")]`
    or `cluster="school"`. Data or options that can't be used raise InputError.
    """
    names = {option.name for option in fields(StatsOptions)}
    chosen = StatsOptions(target, **{name: value for name, value in options.items() if name in names})
    table = as_table(data, **{name: value for name, value in options.items() if name not in names})
    return StatsResult.of(table, chosen, progress)


def _implied_kinds(table: Table, spec: InferenceSpec) -> tuple[tuple[str, Kind], ...]:
    """Return (name, kind) for each column that the options name, so that it is used as a predictor.

    A column with a baseline is a category, and a numeric column that looks like an identifier is a number.
    """
    kinds = {}
    for name in (*(spec.columns or ()), *spec.curves, *(name for pair in spec.interactions for name in pair)):
        kinds[name] = profile(table)[name].kind
        # 1, 2, 3 … looks like a row number, but whoever asks for it means a dose or a trend.
        if kinds[name] == Kind.IDENTIFIER and not np.any(as_numbers(table[name]).unreadable):
            kinds[name] = Kind.NUMBER
    return tuple((kinds | dict.fromkeys(dict(spec.baselines), Kind.CATEGORY)).items())


def _missing_codes(table: Table, name: str) -> tuple[str, ...]:
    """Return the missing-value codes, such as -99, that were detected in a column."""
    return profile(table)[name].format.missing_codes


def _to_dataframe(records: Iterable[dict[str, Any]]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(records))
