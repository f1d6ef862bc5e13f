"""Fits a score with one hidden layer, so that in each list the right answers come near the top."""

from collections.abc import Sequence

import numpy as np

from benchmarks.recall.softmax import Example

_UNITS = 32
_EPOCHS = 8
_BATCH = 32
_RATE = 0.02
_PENALTIES = (1e-3, 0.015, 0, 0.015)  # For direct weights, hidden weights, biases and outputs.
_FREE_PLACES = 5  # Many results are shown, so it matters little which of the first few is right.
_LEAST_SPREAD = 0.1


def fit_network(examples: Sequence[Example]) -> dict:
    """Return the `close`, `hidden`, `biases` and `outputs` of `Weights`."""
    names = sorted({name for example in examples for name in example.signals})
    tables, wanted, present = _padded(examples, names)
    sample = tables[::5][present[::5]]
    mean, spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), _LEAST_SPREAD)
    tables -= mean
    tables /= spread
    direct, hidden, biases, outputs = _descend(tables, wanted, present)
    hidden /= spread[:, None]
    return {
        "close": dict(zip(names, _rounded(direct / spread), strict=True)),
        "hidden": dict(zip(names, _rounded(hidden), strict=True)),
        "biases": _rounded(biases - mean @ hidden),
        "outputs": _rounded(outputs),
    }


def _padded(examples: Sequence[Example], names: list[str]) -> tuple[np.ndarray, ...]:
    """Return the signals, each row's share of the evidence, and which rows are not padding."""
    shape = (len(examples), max(len(example.wanted) for example in examples))
    tables, wanted = np.zeros((*shape, len(names)), np.float32), np.zeros(shape, np.float32)
    present, columns = np.zeros(shape, np.bool_), {name: at for at, name in enumerate(names)}
    for at, example in enumerate(examples):
        length = len(example.wanted)
        wanted[at, :length], present[at, :length] = example.wanted, True
        for name, values in example.signals.items():
            tables[at, :length, columns[name]] = values
    return tables, wanted, present


def _descend(tables: np.ndarray, wanted: np.ndarray, present: np.ndarray) -> list[np.ndarray]:
    """Run Adam, with a rate that falls to zero."""
    rng, width = np.random.default_rng(0), tables.shape[2]
    starts = [(width, 0), ((width, _UNITS), 0.1), (_UNITS, 0), (_UNITS, 0.1)]
    weights = [rng.normal(0, scale, shape).astype(np.float32) for shape, scale in starts]
    means, squares = ([np.zeros_like(part) for part in weights] for _ in range(2))
    order = np.concatenate([rng.permutation(len(tables)) for _ in range(_EPOCHS)])
    batches = np.array_split(order, len(order) // _BATCH)
    for step, batch in enumerate(batches, 1):
        gradients = _gradients(weights, tables[batch], wanted[batch], present[batch])
        for at, penalty in enumerate(_PENALTIES):
            gradient = gradients[at] + penalty * weights[at]
            means[at] = 0.9 * means[at] + 0.1 * gradient
            squares[at] = 0.99 * squares[at] + 0.01 * gradient**2
            size = np.sqrt(squares[at] / (1 - 0.99**step)) + 1e-8
            weights[at] -= _RATE * (1 - step / len(batches)) * means[at] / (1 - 0.9**step) / size
    return weights


def _gradients(
    weights: list[np.ndarray], tables: np.ndarray, wanted: np.ndarray, present: np.ndarray
) -> list[np.ndarray]:
    """Differentiate the loss: for each right answer, log(free places + the odds against it)."""
    direct, hidden, biases, outputs = weights
    rows = tables.reshape(-1, len(direct))
    units = np.maximum(rows @ hidden + biases, 0)
    scores = (rows @ direct + units @ outputs).reshape(wanted.shape)
    lists, right = wanted.nonzero()
    leads = (scores[lists] - scores[lists, right, None]).clip(-25, 25)
    against = np.exp(leads) * (present & (wanted == 0))[lists]
    pulls = against * (wanted[lists, right] / (_FREE_PLACES + against.sum(axis=1)))[:, None]
    pulls[np.arange(len(lists)), right] = -pulls.sum(axis=1)
    of_lists = (np.arange(len(tables))[:, None] == lists).astype(np.float32)
    by_row = (of_lists @ pulls).ravel() / len(tables)
    by_unit = by_row[:, None] * outputs * (units > 0)
    return [by_row @ rows, rows.T @ by_unit, by_unit.sum(axis=0), by_row @ units]


def _rounded(values: np.ndarray) -> list:
    return (values.astype(float).round(3) + 0).tolist()
