"""For each section of the Explain page, data on which its point is plain to see. Each claim has a test."""

from dataclasses import dataclass
from urllib.parse import parse_qsl


@dataclass(frozen=True)
class Showcase:
    """A link to data and settings, and the words that offer it."""

    invitation: str
    link: str  # the query of /explain, without the section

    @property
    def query(self) -> dict[str, str]:
        """The link's parameters."""
        return dict(parse_qsl(self.link))


CLASSIC_BLOBS = "data=blobs&rate=0.1&steps=1000&l2=0.01&start=random&standardise=0&test_first=1"

SHOWCASES = {
    1: Showcase("Try it on penguins, where one row's arithmetic fits on a page", "data=bills"),
    2: Showcase("See a few sure mistakes make up most of a loss", "data=bills&optimiser=lbfgs&l2=0.001"),
    3: Showcase("See the gradient at the start of training, where it is steep", "data=bills&step=0"),
    4: Showcase("See one large step swing the boundaries round", "data=bills&step=0&alpha=1"),
    5: Showcase(
        "See the bottom of a bowl, on classes that overlap",
        "data=overlapping&data_rows=500&data_classes=3&optimiser=lbfgs&l2=0",
    ),
    6: Showcase(
        "See weight decay cure a model that overfits",
        "data=moons&data_rows=100&data_classes=2&data_noise=3&optimiser=lbfgs&l2=1e-06&test_share=0.3&degree=8",
    ),
    7: Showcase(
        "Try it on data with only two classes", "data=overlapping&data_rows=300&data_classes=2&optimiser=lbfgs"
    ),
    9: Showcase("Compare with the classic published scores", f"{CLASSIC_BLOBS}&library=scikit-learn"),
}
