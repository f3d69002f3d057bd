"""POST /api/predict: JSON rows in, and the shared model's answers out. Rows are neither logged nor kept."""

from functools import partial
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.models.model import Model
from softmax_lab.prediction.scored import Scored, score, with_threshold
from softmax_lab.prediction.sheet import full_notes
from softmax_lab.progress import Progress
from softmax_lab.tables import Column, Table, unique_names
from softmax_lab.ui.runtime import settings
from softmax_lab.ui.runtime.faults import log_fault
from softmax_lab.ui.runtime.jobs import Job

MOST_BYTES = min(10 * limits.MEGABYTE, limits.FILE_BYTES)
MOST_CELLS = 2_000_000  # rows × (columns + classes)
FOR_MORE = "Send the rows in parts, or score a file with softmax-lab predict."
FORM = 'Send {"rows": [{"column": value, …}, …]}, or the list alone.'

JsonRow = dict[str, str | int | float | bool | None]


class PredictRequest(msgspec.Struct, forbid_unknown_fields=True):
    """The body of a request. A null, or a key that only other rows have, is a missing cell."""

    rows: list[JsonRow]
    reasons: bool = True
    review_below: float | None = None  # replaces the model's review threshold


class RequestError(InputError):
    """A request that is refused with a particular HTTP status. Any other InputError gets 422."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


async def serve_predictions(request: Request) -> Response:
    """Answer one request, with the predictions or with `{"error": cause}`."""
    if (model := settings.shared_model()) is None:
        return _error(404, "This server has no model. Start it with softmax-lab --model MODEL.json.")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            return _error(413, f"The body is over the limit of {MOST_BYTES // limits.MEGABYTE} MB. {FOR_MORE}")
    job = Job(None, len(body))
    await run_in_threadpool(job.run_to_end, partial(_predict, model, body))
    if isinstance(job.error, InputError):
        return _error(job.error.status if isinstance(job.error, RequestError) else 422, str(job.error))
    return _error(500, log_fault(job.error)) if job.error else _response(200, job.result)


def _predict(model: Model, body: bytearray, progress: Progress) -> bytes:
    """Score the rows in a request's JSON body, and return the response's JSON body."""
    asked = _decode(body)
    table = _as_table(asked.rows, len(model.classes))
    scored = score(with_threshold(model, asked.review_below), table, progress, reasons=asked.reasons)
    return msgspec.json.encode({"predictions": _answers(scored), "notices": scored.summary.messages})


def _decode(body: bytearray) -> PredictRequest:
    """Parse a request's body, which may be a bare list of rows. Raises InputError if it is malformed."""
    try:
        asked = msgspec.json.decode(body, type=PredictRequest | list[JsonRow])
    except msgspec.ValidationError as error:
        raise InputError(f"{error}. {FORM}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise RequestError(400, f"The body is not valid JSON in UTF-8: {error}.") from None
    return PredictRequest(asked) if isinstance(asked, list) else asked


def _as_table(rows: list[JsonRow], classes: int) -> Table:
    """Return the JSON rows as a Table. Raises InputError if they have no cells, or too many for one request."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    if len(rows) * (len(keys) + classes) > MOST_CELLS or len(keys) > limits.COLUMNS:
        size = f"{len(rows):,} rows of {len(keys):,} columns and {classes:,} probabilities"
        raise RequestError(413, f"{size} are more than one request may hold. {FOR_MORE}")
    if not keys:
        raise InputError(f"There are no cells to score. {FORM}")
    cells = ([row.get(key) for row in rows] for key in keys)
    return Table.from_columns("", list(map(Column.of, unique_names(keys), cells)))


def _answers(scored: Scored) -> list[dict[str, Any]]:
    """Return one JSON object for each scored row, with keys named like the scored file's columns."""
    classes, decisions = scored.model.classes, scored.decisions
    columns = {
        "prediction": [classes[label] for label in decisions.predicted],
        "probabilities": [dict(zip(classes, row, strict=True)) for row in scored.probabilities.tolist()],
        **({} if scored.reasons is None else {"reasons": scored.reasons.cells()}),
        "notes": full_notes(scored).cells(),
        "confidence": decisions.confidence.tolist(),
        "runner_up": [classes[label] for label in decisions.runner_up],
        "needs_review": decisions.needs_review.tolist(),
    }
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _error(status: int, cause: str) -> Response:
    """Return a response with this status and the body {"error": cause}."""
    return _response(status, msgspec.json.encode({"error": cause}))


def _response(status: int, body: bytes) -> Response:
    """Return a JSON response that must not be cached."""
    return Response(body, status, {"Cache-Control": "no-store"}, "application/json")
