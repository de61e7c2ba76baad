"""Measures the IPD_12 operators through `loom ipd run`, and prints Markdown tables.

Every time given for loom is that of the whole command, from its start to its exit. The packages
that it is compared with are in `ipd-requirements.txt`.

Labelled series are optional: folders of JSON files, each with its `values`.

--period-data: each file has a `period`. The series come from CRAN packages, as chosen for SAZED
(Toller and others, 2019), and the label is the series' R `frequency`.

--changepoint-data: each file has `annotations`, from annotator to positions. The series and marks
are those of the Turing Change Point Dataset (van den Burg and Williams, 2020) and its annotators.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

sys.dont_write_bytecode = True

import ipd_series as series
from ipd_series import Series

Json = dict[str, Any]
T = TypeVar("T")

ENVELOPE = {
    "intent": "Measure an operator",
    "invariants": ["length >= 2"],
    "substrate": "Conditions",
    "transition": "step",
    "boundary": None,
    "time_regime": "cyclic",
    "symmetry": "mirror",
}
WINDOW = 32
CORES = os.cpu_count() or 1


@dataclass(frozen=True)
class Bench:
    loom: Path
    scratch: Path
    period_data: Path | None
    changepoint_data: Path | None
    pattern_length: int

    def write(self, operator: str, values: Series, config: Json | None = None) -> Path:
        stream = [None if math.isnan(value) else value for value in values.tolist()]
        signal = {
            "envelope": ENVELOPE,
            "signal_input": {"signal_id": "bench", "stream": stream},
            "query_envelope": {"query": {"select": [operator]}},
            "interpreter_config": config or {},
        }
        with tempfile.NamedTemporaryFile(
            "w", suffix=".json", dir=self.scratch, delete=False
        ) as file:
            file.write(json.dumps(signal))
        return Path(file.name)

    def run(self, signal: Path) -> Json:
        command = [str(self.loom), "ipd", "run", str(signal), "--json"]
        done = subprocess.run(
            command, capture_output=True, text=True, cwd=self.scratch, check=False
        )
        if done.returncode != 0:
            sys.exit(
                f"loom exited with {done.returncode}:\n{done.stderr}{done.stdout[:2000]}"
            )
        report: Json = json.loads(done.stdout)
        return report

    def find(self, operator: str, streams: Iterable[Series]) -> list[Json]:
        """What one operator finds in each stream."""
        signals = [self.write(operator, values) for values in streams]
        with ThreadPoolExecutor(CORES) as pool:
            return [report[operator] for report in pool.map(self.run, signals)]


def timed(work: Callable[[], T], runs: int = 1) -> tuple[float, T]:
    """The least time of the runs, and the result."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def table(caption: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"{caption}\n\n| {' | '.join(head)} |\n{'|---' * len(head)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def tally(outcomes: Iterable[bool]) -> str:
    listed = list(outcomes)
    return f"{sum(listed)} of {len(listed)}"


def locations(topology: Json) -> list[int]:
    return [transition["location"] for transition in topology["transitions"]]


def pattern(bench: Bench) -> None:
    """`pattern` against the matrix profiles of pyscamp and stumpy."""
    # Imported here, so that the other sections need only NumPy.
    import pyscamp
    import stumpy

    rng, length = np.random.default_rng(1), bench.pattern_length
    streams = {name: make(rng, length) for name, make in series.SHAPES.items()}
    noise = streams["white noise"]
    stumpy.stump(noise[:1000], WINDOW)
    stumpy_seconds, profile = timed(lambda: stumpy.stump(noise, WINDOW))
    stumpy_best = 1 - float(profile[:, 0].min()) ** 2 / (2 * WINDOW)

    def rows() -> Iterator[list[str]]:
        for name, values in streams.items():
            join = partial(
                pyscamp.selfjoin, values, WINDOW, pearson=True, threads=CORES
            )
            scamp_seconds, (correlations, _) = timed(join)
            for metric in ("cosine", "correlation"):
                config = {
                    "similarity_metric": metric,
                    "windowing": {"window_sizes": [WINDOW]},
                }
                signal = bench.write("pattern", values, config)
                seconds, report = timed(partial(bench.run, signal))
                agreement = ""
                if metric == "correlation" and report["patterns"]:
                    best = report["patterns"][0]["similarity_range"][1]
                    peers = [float(np.nanmax(correlations))]
                    peers += [stumpy_best] if values is noise else []
                    agreement = " / ".join(f"{value:.5f}" for value in [best, *peers])
                yield [
                    name,
                    metric,
                    f"{seconds:.2f} s",
                    f"{scamp_seconds:.1f} s",
                    f"{scamp_seconds / seconds:.1f}×",
                    f"{stumpy_seconds / seconds:.1f}×",
                    agreement,
                ]

    table(
        f"`pattern` at n = {length:,}, m = {WINDOW}, on {CORES} cores; one run each."
        f" Warm stumpy took {stumpy_seconds:.1f} s on the white"
        " noise, and that time stands for every row. Both libraries compute correlation only. The"
        " last column is the best pair's correlation in loom, pyscamp and stumpy.",
        [
            "stream",
            "metric",
            "loom",
            "pyscamp",
            "against pyscamp",
            "against stumpy",
            "best pair",
        ],
        rows(),
    )


def load(folder: Path) -> tuple[list[Json], list[Series]]:
    files = [json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))]
    if not files:
        sys.exit(f"no JSON files in {folder}")
    return files, [np.array(file["values"], dtype=np.float64) for file in files]


def labelled(bench: Bench) -> None:
    """Accuracy on real series."""
    rows = []
    if bench.period_data:
        files, streams = load(bench.period_data)
        pairs = zip(files, bench.find("periodicity", streams), strict=True)
        exact = tally(
            series.is_exact(file["period"], found["period"]) for file, found in pairs
        )
        rows.append(["`periodicity`", "equal to the label once rounded", exact])
    if bench.changepoint_data:
        files, streams = load(bench.changepoint_data)
        pairs = zip(files, bench.find("transition_topology", streams), strict=True)
        scores = [
            series.f1_score(file["annotations"], locations(found))
            for file, found in pairs
        ]
        measure = f"mean F1 of {len(scores)} series, margin 5"
        rows.append(["`transition_topology`", measure, f"{np.mean(scores):.3f}"])
    if rows:
        table("Labelled series.", ["operator", "measure", "result"], rows)


def planted_periods(bench: Bench, rng: series.Rng) -> Iterator[list[str]]:
    for period in (5, 7.5, 37, 200):
        clock = series.times(max(300, int(10 * period)))
        streams = [
            wave(clock / period + rng.random())
            + 0.01 * clock
            + 0.5 * series.white(rng, len(clock))
            for wave in series.WAVES.values()
            for _ in range(10)
        ]
        found = bench.find("periodicity", streams)
        case = f"period {period} within 2%: sine, square and sawtooth, with a trend and σ = 0.5"
        yield [
            "`periodicity`",
            case,
            tally(series.is_close(period, it["period"]) for it in found),
        ]


def planted_steps(bench: Bench, rng: series.Rng) -> Iterator[list[str]]:
    cases: dict[str, tuple[Sequence[float], Sequence[float], int]] = {
        "clean staircase": (range(8), [0] * 8, 5),
        "staircase of 5σ steps": (range(0, 50, 5), [1] * 10, 30),
        "a 10σ step beside a 100σ one": ([0, 10, 110], [1, 1, 1], 100),
        "fourfold change of σ": ([0, 0], [1, 4], 100),
    }
    for name, (levels, spreads, each) in cases.items():
        count = 30 if any(spreads) else 1
        streams = [series.pieces(rng, levels, spreads, each) for _ in range(count)]
        steps = set(range(each, each * len(levels), each))
        found = [
            set(locations(it)) for it in bench.find("transition_topology", streams)
        ]
        right = tally(
            len(it) == len(steps) == series.hits(steps, it, 5) for it in found
        )
        yield [
            "`transition_topology`",
            f"{name}: each change within 5, and no other",
            right,
        ]


def planted_regions(bench: Bench, rng: series.Rng) -> Iterator[list[str]]:
    for kind in ("mirror", "point"):
        for size in (16, 32):
            starts = rng.integers(0, 450, size=30).tolist()
            streams = [series.with_symmetry(rng, kind, start, size) for start in starts]
            pairs = zip(starts, bench.find("local_symmetry", streams), strict=True)
            right = tally(
                f"{kind}:{at}-{at + size - 1}" in it["regions"] for at, it in pairs
            )
            case = f"{kind} region of {size} in white noise, blurred by 0.1σ: its exact ends"
            yield ["`local_symmetry`", case, right]


def planted(bench: Bench) -> None:
    """Periods, steps and symmetric regions that are known to be there."""
    rng = np.random.default_rng(2)
    kinds = (planted_periods, planted_steps, planted_regions)
    rows = (row for kind in kinds for row in kind(bench, rng))
    table("Planted structure.", ["operator", "case", "found"], rows)


def alarms(bench: Bench) -> None:
    """How often something is found where there is nothing."""
    findings = {
        "periodicity": "period",
        "transition_topology": "transitions",
        "local_symmetry": "regions",
    }
    rng = np.random.default_rng(3)

    def row(name: str, make: series.Maker) -> list[str]:
        streams = [make(rng, length) for length in (50, 200, 1000) for _ in range(100)]
        counts = (
            sum(bool(found[key]) for found in bench.find(operator, streams))
            for operator, key in findings.items()
        )
        return [name, *(f"{count / len(streams):.1%}" for count in counts)]

    table(
        "False alarms: 100 streams each of 50, 200 and 1,000 samples.",
        ["stream", *(f"`{operator}`" for operator in findings)],
        (row(name, make) for name, make in series.NOISES.items()),
    )


def scale(bench: Bench) -> None:
    """Times on long streams."""
    rng = np.random.default_rng(4)
    operators = ("periodicity", "transition_topology", "local_symmetry")

    def row(name: str, values: Series) -> list[str]:
        def seconds(operator: str, config: Json | None = None) -> float:
            return timed(
                partial(bench.run, bench.write(operator, values, config)), runs=2
            )[0]

        # No window of this size fits twice, so the command only reads and reports.
        reading = seconds("pattern", {"windowing": {"window_sizes": [len(values)]}})
        spent = [seconds(operator) for operator in operators]
        fft = timed(lambda: np.fft.fft(values, 2 * len(values)), runs=3)[0]
        cells = [f"{it * 1000:,.0f} ms" for it in (reading, *spent, fft)]
        return [name, f"{len(values):,}", *cells, f"{(spent[0] - reading) / fft:.1f}"]

    table(
        "Long streams; the faster of two runs. Every time includes reading the file. The FFT is"
        " NumPy's `fft` of the stream padded to twice its length, as an autocorrelation needs;"
        " the last column is `periodicity` less the reading, in such FFTs.",
        [
            "stream",
            "samples",
            "reading",
            *(f"`{it}`" for it in operators),
            "FFT",
            "FFTs",
        ],
        (
            row(name, make(rng, length))
            for name, make in series.SHAPES.items()
            for length in (100_000, 1_000_000)
        ),
    )


def reading(bench: Bench) -> None:
    """A dated table, against DuckDB."""
    import duckdb

    rows, path = 1_000_000, bench.scratch / "table.csv"
    values = series.white(np.random.default_rng(5), rows)
    times = np.datetime64("2020-01-01T00:00:00") + 60 * np.arange(rows)
    lines = (f"{at},{value:.6f}\n" for at, value in zip(times, values, strict=True))
    path.write_text("time,value\n" + "".join(lines))
    # No window of this size fits twice, so the command only reads and reports.
    signal = {
        "envelope": ENVELOPE,
        "query": {"select": ["pattern"]},
        "interpreter_config": {"windowing": {"window_sizes": [rows]}},
    }
    path.with_suffix(".json").write_text(json.dumps(signal))
    own, report = timed(partial(bench.run, path), runs=7)
    if report["stream"]["length"] != rows:
        sys.exit(f"loom read {report['stream']}")
    query = "create table t as select * from read_csv(?) order by time"
    peer, _ = timed(lambda: duckdb.connect().execute(query, [str(path)]), runs=7)
    table(
        "Reading a CSV of a million dated rows, and putting them in order; the fastest of 7 runs."
        " DuckDB runs in Python's process, so its start is not counted.",
        ["loom", "DuckDB", "ratio"],
        [[f"{own * 1000:.0f} ms", f"{peer * 1000:.0f} ms", f"{own / peer:.1f}"]],
    )


SECTIONS = {
    it.__name__: it for it in (pattern, labelled, planted, alarms, scale, reading)
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--loom", type=Path, required=True, metavar="PATH", help="a release build"
    )
    parser.add_argument("--period-data", type=Path, metavar="DIR")
    parser.add_argument("--changepoint-data", type=Path, metavar="DIR")
    parser.add_argument(
        "--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS)
    )
    parser.add_argument("--pattern-length", type=int, default=131_072, metavar="N")
    args = parser.parse_args()
    if not args.loom.is_file():
        parser.error(f"no file at {args.loom}")
    with tempfile.TemporaryDirectory() as scratch:
        data = (args.period_data, args.changepoint_data)
        bench = Bench(args.loom.resolve(), Path(scratch), *data, args.pattern_length)
        for name in args.sections:
            SECTIONS[name](bench)


if __name__ == "__main__":
    main()
