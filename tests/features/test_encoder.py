import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import PolynomialFeatures

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.features.encoder import Encoder
from softmax_lab.features.products import with_pairs, with_powers
from softmax_lab.features.text import LENGTH
from softmax_lab.features.tokens import words_in
from softmax_lab.schema import Kind, TypedRows
from softmax_lab.tables import Table


def rows(**cells):
    return TypedRows.of(Table.of("", cells))


def learn(training, kind, shape="plain", standardise=True):
    return Encoder.learn(training, dict.fromkeys(training.table.names, kind), (), shape, standardise)


def named(encoder, some):
    return pd.DataFrame(encoder.encode_dense(some), columns=encoder.feature_names)


def test_missing_numbers_are_filled_and_flagged():
    values = np.array([1, np.nan, 4, 10, np.nan, 2, 3])
    training = rows(x=values)
    expected = SimpleImputer(strategy="median", add_indicator=True).fit_transform(values[:, None])
    np.testing.assert_allclose(learn(training, Kind.NUMBER, standardise=False).encode(training), expected)


@pytest.mark.parametrize("length", [40, 9000])
def test_each_number_column_is_scaled_by_its_own_cells(length):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(range(9), range(1, 10), (length, 9)), columns=list("abcdefghi"))
    frame = frame.mask(random.random(frame.shape) < [0, 0.5, 0, 0, 0.1, 0.2, 0, 0.3, 0])
    training = rows(**{name: cells.to_numpy() for name, cells in frame.items()})
    found = named(learn(training, Kind.NUMBER), training)
    filled = frame.fillna(frame.quantile(interpolation="lower"))
    np.testing.assert_allclose(found[frame.columns], (filled - frame.mean()) / frame.std(ddof=0), atol=1e-6)
    np.testing.assert_array_equal(found.drop(columns=frame.columns), frame[list("befh")].isna())


@pytest.mark.parametrize("shape", ["plain", "curves"])
def test_a_columns_features_do_not_depend_on_its_neighbours(shape):
    x = np.random.default_rng(0).exponential(size=60)
    cells = {"x": x, "none": x * np.nan, "same": 0 * x, "c": ["a", "b"] * 30, "slip": np.append(x[1:], 1e6)}
    cells["gaps"] = np.where(x > 1, np.nan, x)
    training, kinds = rows(**cells), dict.fromkeys(cells, Kind.NUMBER) | {"c": Kind.CATEGORY}
    alone = [Encoder.learn(training, {name: kind}, (), shape).encode(training) for name, kind in kinds.items()]
    np.testing.assert_array_equal(Encoder.learn(training, kinds, (), shape).encode(training), np.hstack(alone))


@pytest.mark.parametrize(
    ("training", "scored", "expected"),
    [
        (["10%", "45%", "120%"], ["0.45", "1.1", "0"], [45, 110, 0]),
        (["10%", "45%", "120%"], ["45", "110", "0"], [45, 110, 0]),
        (["10%", "45%", "120%"], ["3"], [3]),
        (["0.2%", "0.5%", "0.9%"], ["0.004"], [0.4]),
        (["0.2%", "0.5%", "0.9%"], ["0.4"], [0.4]),
        (["0.1", "0.45", "0.9"], ["45%", "5%"], [0.45, 0.05]),
        (["10", "45", "90"], ["45%", "5%"], [45, 5]),
        (["10", "45", "90"], ["0.45"], [0.45]),
    ],
)
def test_per_cent_signs_and_shares_mean_the_same(training, scored, expected):
    encoder = learn(rows(x=training), Kind.NUMBER, standardise=False)
    np.testing.assert_allclose(encoder.encode(rows(x=scored))[:, 0], expected, rtol=1e-6)


@pytest.mark.parametrize("value", [0.1, 1e22 / 3, 1e120])
def test_a_number_that_never_varies_in_training_is_zero(value):
    training = rows(x=np.full(250, value))
    assert not learn(training, Kind.NUMBER).encode(training).any()


def test_far_off_centre_numbers_keep_their_differences():
    training = rows(x=1.7e12 + np.arange(5))
    np.testing.assert_allclose(
        learn(training, Kind.NUMBER).encode(training)[:, 0], (np.arange(5) - 2) / 2**0.5, atol=1e-6
    )


@pytest.mark.parametrize("kind", [Kind.NUMBER, Kind.CATEGORY, Kind.TEXT, Kind.DATE])
def test_only_the_training_rows_are_learned_from(kind):
    cells = [f"2024-01-{day % 7 + 10}" if kind is Kind.DATE else str(day % 7) for day in range(40)]
    later = ["2031-07-30" if kind is Kind.DATE else "999"] * 30
    beside_others, alone = (
        learn(rows(x=cells + later).take(slice(40)), kind, "curves"),
        learn(rows(x=cells), kind, "curves"),
    )
    assert beside_others.column_encoders == alone.column_encoders


def test_curves_can_draw_any_broken_line_through_the_knots():
    x = np.random.default_rng(0).exponential(size=500)
    encoder = learn(rows(x=x), Kind.NUMBER, "curves")
    knots = encoder.column_encoders[0].scale.knots
    line = np.interp(x, knots, np.cos(np.arange(len(knots)) * 2))
    X = np.column_stack([np.ones(500), encoder.encode(rows(x=x))])
    np.testing.assert_allclose(X @ np.linalg.lstsq(X, line)[0], line, atol=1e-4)


def test_rare_and_unseen_categories_share_a_feature():
    encoder = learn(rows(c=["a", "a", "b", "b", "odd", ""]), Kind.CATEGORY)
    scored = rows(c=["b", "odd", "new", ""])
    assert encoder.feature_names == ["c = a", "c = b", "c is rare", "c is missing"]
    assert encoder.encode(scored).tolist() == [[0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    assert encoder.column_encoders[0].warnings(scored)["was not seen in training"].tolist() == [
        False,
        False,
        True,
        False,
    ]


def test_an_unseen_category_is_an_average_row_when_none_was_rare():
    encoder = learn(rows(c=["a"] * 6 + ["b"] * 2), Kind.CATEGORY)
    assert encoder.encode(rows(c=["new", ""])).tolist() == [[0.75, 0.25]] * 2


def test_dates_become_their_calendar_parts():
    times = pd.date_range("1969-11-20", periods=60, freq="79h")
    training = rows(t=times.strftime("%Y-%m-%d %H:%M"))
    X = named(learn(training, Kind.DATE), training)
    assert X["t = Friday"].tolist() == (times.day_name() == "Friday").tolist()
    assert X["t = December"].tolist() == (times.month == 12).tolist()
    assert X["t = 14:00 to 15:59"].tolist() == times.hour.isin([14, 15]).tolist()
    assert np.corrcoef(X["t"], np.arange(60))[0, 1] == pytest.approx(1)


def test_words_are_weighted_as_tf_idf():
    texts = ["free prize now", "Call me now", "free free call", "see you", "you won a prize", "see you"]
    peer = TfidfVectorizer(binary=True, min_df=2).fit(texts)
    X = named(learn(rows(m=texts), Kind.TEXT), rows(m=texts))
    ours = X[[f"m has “{word}”" for word in peer.get_feature_names_out()]]
    np.testing.assert_allclose(ours / LENGTH, peer.transform(texts).toarray(), atol=1e-6)


def test_words_are_found_in_any_script():
    assert set(words_in("质量好，OK")) == {"质", "量", "好", "质量", "量好", "ok"}
    assert words_in("Café £500!") == ["café", "£", "500", "###", "!"]
    assert words_in("बहुत अच्छा") == ["बहुत", "अच्छा"]


def test_powers_are_the_polynomial_features():
    points = np.random.default_rng(1).normal(size=(20, 2))
    training = rows(a=points[:, 0], b=points[:, 1])
    encoder = with_powers(learn(training, Kind.NUMBER, standardise=False), training, 3, standardise=False)
    expected = PolynomialFeatures(3, include_bias=False).fit_transform(points)
    np.testing.assert_allclose(encoder.encode(training), expected, rtol=1e-5)
    assert encoder.feature_names[2:7] == ["a²", "a × b", "b²", "a³", "a² × b"]
    assert np.isfinite(encoder.encode(rows(a=[1e300, 0.0], b=[-1e300, 1e300]))).all()


def test_the_pair_that_matters_is_kept_within_the_budget():
    cells = np.random.default_rng(2).choice(["no", "yes"], size=(30, 200))
    training = rows(**{f"c{i}": column for i, column in enumerate(cells)})
    encoder, y = learn(training, Kind.CATEGORY), (cells[7] == cells[23]).astype(int)
    paired = with_pairs(encoder, encoder.encode(training), np.eye(2)[y] - 0.5, budget=len(y) // 4)
    assert len(paired.products) < 30 * 29 / 2
    assert "c7 = no × c23 = no" in paired.feature_names


def test_a_matrix_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MATRIX_CELLS", 10)
    training = rows(x=np.arange(11))
    with pytest.raises(InputError, match="limit of 10"):
        learn(training, Kind.NUMBER).encode(training)
