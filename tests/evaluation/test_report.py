import json
from functools import partial
from html.parser import HTMLParser

import numpy as np
import pytest

from softmax_lab import examples
from softmax_lab.evaluation import DecisionSpec, check, decide, decision_text, evaluate, sentences
from softmax_lab.inference import analyse
from softmax_lab.reporting.report import coefficients_or_reason, confusion_matrix, report
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

HOSTILE = ["</script><script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "{{ 7 * 7 }} <b>$x$ ![x](y)"]


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.cdata_elem not in ("script", "style"):
            self.texts.append(data)

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]

    @property
    def text(self):
        return "".join(self.texts)


def made(table, spec, **decision):
    result = decide(evaluate(train(table, spec)), DecisionSpec(**decision))
    content = report(result, check(result), coefficients_or_reason(partial(analyse, result.run.dataset)))
    return result, Page(content.decode())


def named(classes, columns, target, name="t.csv"):
    rng = np.random.default_rng(0)
    y = np.arange(300) % len(classes)
    cells = {column: (y + rng.normal(size=300)).round(2) for column in columns}
    return Table.of(name, cells | {"secret": [f"person-{n}" for n in range(300)], target: np.array(classes)[y]})


def test_the_report_holds_the_score_the_coefficients_and_the_importance():
    table = named(["a", "b", "c"], ["u", "v"], "y")
    result, page = made(table, TrainingSpec.of("y", shape="plain"), review_below=0.8)
    assert " ".join(sentences.headline(result)) in page.text
    assert decision_text.review(result) in page.text
    assert set(analyse(result.run.dataset).table(rounded=True)["Std. error"].cells()) <= set(page.texts)
    figures = {figure["aria-label"]: json.loads(figure["data-figure"]) for figure in page.all("figure")}
    [importance] = [figure for about, figure in figures.items() if "importance" in about]
    assert sorted(importance["layout"]["yaxis"]["ticktext"]) == ["u", "v"]
    assert "person-" not in page.text


def test_users_text_adds_no_markup_and_nothing_points_elsewhere():
    plain = made(named(["a", "b", "c"], ["u", "v"], "y"), TrainingSpec.of("y", optimiser="lbfgs"))[1]
    table = named(HOSTILE, HOSTILE[:2], HOSTILE[2], name=HOSTILE[0])
    page = made(table, TrainingSpec.of(HOSTILE[2], optimiser="lbfgs"))[1]
    assert all(name in page.texts for name in HOSTILE)
    assert {(tag, *attributes) for tag, attributes in page.tags} == {(tag, *names) for tag, names in plain.tags}
    assert [len(page.all(tag)) for tag in ("script", "b")] == [len(plain.all(tag)) for tag in ("script", "b")]
    assert not any("<img" in figure["data-figure"] or "<b>" in figure["data-figure"] for figure in page.all("figure"))
    addresses = [value for _, attributes in page.tags for key, value in attributes.items() if key in ("src", "href")]
    assert all(address.startswith(("#", "data:")) for address in addresses)


AWKWARD = {
    "text": Table.of(
        "", {"note": [f"we {'like' if n % 2 else 'hate'} this item {n}" for n in range(60)], "y": [0, 1] * 30}
    ),
    "six rows": Table.of("", {"u": [1.5, 2, 3, 4, 5, 7], "y": list("ababab")}),
    "lone classes": Table.of("", {"u": np.arange(40) % 7 + 0.5, "v": np.arange(40) % 9, "y": [*"a" * 38, "b", "c"]}),
    "pictures": examples.load("digits").take(slice(0, None, 25)),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_get_a_whole_report(name):
    table = AWKWARD[name]
    result, page = made(table, TrainingSpec.of("label" if name == "pictures" else "y", optimiser="lbfgs", steps=20))
    assert sentences.headline(result)[0] in page.text
    assert "How it was made" in page.text
    assert "nan" not in page.text.replace("%", " ").lower().split()


def test_a_matrix_of_many_classes_keeps_the_commonest_mistake():
    result = evaluate(
        train(named([f"c{n}" for n in range(50)], ["u"], "y"), TrainingSpec.of("y", optimiser="lbfgs", steps=10))
    )
    page = Page(confusion_matrix(result, buttons=True))
    cells = [button["data-cell"] for button in page.all("button")]
    assert len(cells) == 30 * 30
    assert "{},{}".format(*result.worst_cell) in cells
    assert "30 classes of 50" in page.text
