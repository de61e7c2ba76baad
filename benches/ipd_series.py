"""Seeded series for `ipd.py`, and the scores of what is found in labelled ones."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

Series = NDArray[np.float64]
Rng = np.random.Generator
Maker = Callable[[Rng, int], Series]


def times(length: int) -> Series:
    return np.arange(length, dtype=np.float64)


def white(rng: Rng, length: int) -> Series:
    return rng.standard_normal(length)


def walk(rng: Rng, length: int) -> Series:
    return np.cumsum(white(rng, length))


def periodic(rng: Rng, length: int) -> Series:
    return WAVES["sine"](times(length) / 37.3) + 0.3 * white(rng, length)


WAVES: dict[str, Callable[[Series], Series]] = {
    "sine": lambda laps: np.sin(2 * np.pi * laps),
    "square": lambda laps: np.where(laps % 1 < 0.5, 1.0, -1.0),
    "sawtooth": lambda laps: 2.0 * (laps - np.floor(laps)) - 1.0,
}

SHAPES: dict[str, Maker] = {
    "white noise": white,
    "random walk": walk,
    "noisy sine": periodic,
}

NOISES: dict[str, Maker] = {
    "white noise": white,
    "random walk": walk,
    "noisy ramp": lambda rng, n: rng.uniform(0.01, 0.5) * times(n) + white(rng, n),
    "exponential noise": lambda rng, n: rng.exponential(size=n),
    "Student's t noise, 3 degrees": lambda rng, n: rng.standard_t(3, size=n),
    "sparse noise, 10% ones": lambda rng, n: np.where(rng.random(n) < 0.1, 1.0, 0.0),
}


def pieces(
    rng: Rng, levels: Iterable[float], spreads: Iterable[float], each: int
) -> Series:
    """Stretches of `each` samples of Gaussian noise."""
    pairs = zip(levels, spreads, strict=True)
    return np.concatenate(
        [level + spread * white(rng, each) for level, spread in pairs]
    )


def with_symmetry(rng: Rng, kind: str, start: int, size: int) -> Series:
    """White noise with a region whose second half reflects its first, under 0.1 of noise."""
    values, half = white(rng, 500), size // 2
    reflected = values[start : start + half][::-1] * (1 if kind == "mirror" else -1)
    values[start + half : start + size] = reflected + 0.1 * white(rng, half)
    return values


def hits(marked: set[int], found: set[int], margin: int) -> int:
    """How many marks, from left to right, can each claim the nearest unclaimed find."""
    unclaimed = sorted(found)
    for mark in sorted(marked):
        near = [
            (abs(place - mark), place)
            for place in unclaimed
            if abs(place - mark) <= margin
        ]
        if near:
            unclaimed.remove(min(near)[1])
    return len(found) - len(unclaimed)


def f1_score(annotations: Mapping[str, list[int]], locations: Iterable[int]) -> float:
    """The F1 of van den Burg and Williams, with a margin of 5.

    Position 0 is a change for everyone. Precision is against all annotators' marks together, and
    recall is the mean over the annotators.
    """
    found = {0, *locations}
    marks = [{0, *marked} for marked in annotations.values()]
    precision = hits({mark for marked in marks for mark in marked}, found, 5) / len(
        found
    )
    recall = sum(hits(marked, found, 5) / len(marked) for marked in marks) / len(marks)
    return 2 * precision * recall / (precision + recall)


def is_exact(label: float, period: float | None) -> bool:
    return period is not None and round(period) == round(label)


def is_close(planted: float, period: float | None) -> bool:
    return period is not None and abs(period / planted - 1) <= 0.02
