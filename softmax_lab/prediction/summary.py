"""What there is to say about a scored file as a whole."""

from dataclasses import dataclass

import numpy as np

from softmax_lab.features.drift import Drift
from softmax_lab.models.model import Model
from softmax_lab.prediction.agreement import Agreement
from softmax_lab.tables.arrays import Ints
from softmax_lab.wording import counted, listed, quoted

_MOST_CLASSES = 4  # that the headline names


@dataclass(frozen=True, eq=False)
class Summary:
    """Counts and messages for all the rows of a scored file."""

    model: Model
    counts: Ints  # (classes,) the rows predicted as each
    noted: int  # rows with a note
    for_review: int
    agreement: Agreement | None
    drift: tuple[Drift, ...]  # under the file's own column names
    notices: tuple[str, ...]

    @property
    def rows(self) -> int:
        """How many rows were scored."""
        return int(self.counts.sum())

    @property
    def headline(self) -> str:
        """A sentence with the number of rows predicted as each class."""
        order = [j for j in np.argsort(-self.counts, kind="stable").tolist() if self.counts[j]]
        tally = [f"{self.counts[j]:,} as {quoted(self.model.classes[j])}" for j in order]
        if len(tally) > _MOST_CLASSES:
            tally[_MOST_CLASSES - 1 :] = [f"the rest as {len(tally) - _MOST_CLASSES + 1} other classes"]
        return f"Scored {counted(self.rows, 'row')}: {listed(tally)}."

    @property
    def detail(self) -> str:
        """Sentences on the accuracy, the rows marked for review and the rows with notes. It may be empty."""
        said = [self.agreement.sentence] if self.agreement else []
        if self.for_review:
            said.append(f"Marked for review, as {review_reason(self.model)}: {counted(self.for_review, 'row')}.")
        if self.noted:
            said.append(f"{counted(self.noted, 'row')} {'has a note' if self.noted == 1 else 'have notes'}.")
        return " ".join(said)

    @property
    def warnings(self) -> list[str]:
        """A sentence on each column that has drifted."""
        return [f"{quoted(one.column)} {one.detail}." for one in self.drift]

    @property
    def messages(self) -> list[str]:
        """All that the user should hear of besides the headline and the detail, the gravest first."""
        return [*(f"Drift: {warning}" for warning in self.warnings), *self.notices]


def review_reason(model: Model) -> str:
    """Return why the model sends a row for review, such as "less than 80% sure"."""
    threshold = model.decision.review_below
    return f"less than {threshold * 100:.4g}% sure" if threshold <= 1 else "the promised accuracy can't be met"
