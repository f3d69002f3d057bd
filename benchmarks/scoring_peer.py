"""The scikit-learn pipeline that scoring is raced against. Run as a script, it scores a file with pandas.

python -m benchmarks.scoring_peer PIPELINE.pickle ROWS.csv SCORED.csv
"""

import pickle
import sys
from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, SplineTransformer, StandardScaler


def date_parts(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the days since 1970, the month and the weekday of a frame's one column of dates."""
    dates = pd.to_datetime(frame.iloc[:, 0])
    days = (dates - pd.Timestamp(0)).dt.days
    return pd.DataFrame({"days": days, "month": dates.dt.month, "weekday": dates.dt.weekday})


def pipeline(frame: pd.DataFrame, knots: int) -> Pipeline:
    """Return a pipeline with Softmax Lab's features, fitted to customer records. With `knots`, numbers get curves."""

    def quantities() -> object:
        if not knots:
            return StandardScaler()
        return make_union(StandardScaler(), SplineTransformer(knots, degree=1, knots="quantile"))

    def one_hot() -> OneHotEncoder:
        return OneHotEncoder(handle_unknown="ignore", sparse_output=False)

    numbers = make_union(make_pipeline(SimpleImputer(strategy="median"), quantities()), MissingIndicator())
    parts = [(numbers, make_column_selector(dtype_include="number"))]
    if "joined" in frame:
        calendar = make_column_transformer((quantities(), ["days"]), (one_hot(), ["month", "weekday"]))
        parts += [
            (one_hot(), ["region", "plan"]),
            (make_pipeline(FunctionTransformer(date_parts), calendar), ["joined"]),
        ]
    return make_pipeline(make_column_transformer(*parts), LogisticRegression(max_iter=300)).fit(frame, frame["outcome"])


def main() -> None:
    """Write a file's rows with their prediction and probabilities."""
    saved, given, output = sys.argv[1:]
    peer, rows = pickle.loads(Path(saved).read_bytes()), pd.read_csv(given)
    probabilities = pd.DataFrame(peer.predict_proba(rows), columns=peer.classes_)
    rows.assign(prediction=probabilities.idxmax(axis=1)).join(probabilities).to_csv(output, index=False)


if __name__ == "__main__":
    main()
