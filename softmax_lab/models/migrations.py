"""Older model files. Each migration turns one format's decoded JSON into the next's. No other code knows of them."""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from softmax_lab.schema import ColumnFormat, Kind
from softmax_lab.schema.dates import first_year
from softmax_lab.schema.numbers import with_extent

Content = dict[str, Any]


def migrate(model: Content, version: int) -> Content:
    """Upgrade a decoded model in place from format `version` to the current one. Raises ValueError if damaged."""
    try:
        for migration in MIGRATIONS[version - 1 :]:
            model = migration(model)
    except KeyError as error:
        raise ValueError(f"it lacks {error}") from None
    except (TypeError, AttributeError, IndexError, OverflowError):
        raise ValueError(f"its columns are not as format {version} has them") from None
    return model


def _from_format_1(model: Content) -> Content:
    """Upgrade a model to format 2 in place, which adds the unit of each number column."""
    for source in model["encoder"]["sources"]:
        if source["kind"] == "number":
            source.setdefault("unit", "")
    return model


def _from_format_2(model: Content) -> Content:
    """Upgrade a model to format 3 in place, which moves parsing rules into column formats and renames some fields."""
    formats, encoders = {}, []
    for source in model["encoder"].pop("sources"):
        encoder, format = _split_source(source)
        encoders.append(encoder)
        if format is not None:
            formats[encoder["name"]] = msgspec.to_builtins(format)
    model["encoder"] |= {"formats": formats, "column_encoders": encoders}
    model["feature_set"] = model.pop("shape")
    return model


def _split_source(source: Content) -> tuple[Content, ColumnFormat | None]:
    """Return one of format 2's sources as format 3's column encoder and column format."""
    source["type"] = kind = source.pop("kind")
    if kind == "picture":
        return source | {"name": "the picture"}, None
    if kind == "category":
        source["common"] = source.pop("levels")
        return source, ColumnFormat(Kind.CATEGORY)
    if kind == "text":
        source["vocabularies"] = [
            {"unit": "words", "terms": source.pop("words"), "idf": source.pop("rarity"), "length": 4}
        ]
        return source, ColumnFormat(Kind.TEXT)
    source["scaling"] = scale = source.pop("scale")
    scale["clip_bounds"] = scale.pop("fences")
    quantiles = np.array(scale["quantiles"], float)
    if kind == "date":
        earliest, latest = (np.datetime64(int(day), "D") for day in np.floor(quantiles[[0, -1]]))
        return source, ColumnFormat(
            Kind.DATE, day_first=source.pop("day_first"), first_year=first_year(earliest, latest)
        )
    # These models learned cells such as <1.0 as missing ones.
    spelling = {"decimal": source.pop("decimal"), "percent": source.pop("percent"), "unit": source.pop("unit")}
    format = with_extent(
        ColumnFormat(Kind.NUMBER, limits="missing", **spelling), quantiles, np.ones(len(quantiles), int)
    )
    return source | {"unit_name": format.unit_name}, format


MIGRATIONS: tuple[Callable[[Content], Content], ...] = (_from_format_1, _from_format_2)
