#!/usr/bin/env python3
"""Plots each library's total throughput in a report of perf_tests' --report."""

from __future__ import annotations

import argparse
import json
import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path


@dataclass
class Result:
    case: str
    library: str
    rate: float
    accurate: bool


def read_report(path: Path) -> tuple[str, list[Result]]:
    """Returns the title and the results."""
    report = json.loads(path.read_text(encoding="utf-8"))
    results = [
        Result(str(row["case"]), str(row["library"]), float(row["matrices_per_second"]), bool(row["accurate"]))
        for row in report["results"]
    ]
    if not results:
        raise ValueError("it has no results")
    if not all(0 < result.rate < math.inf for result in results):
        raise ValueError("a throughput is not a positive number")
    devices = Counter(str(rank["device"]).partition(" at ")[0] for rank in report["ranks"])
    return ", ".join(f"{count} x {device}" for device, count in devices.items()), results


def relative_to(library: str, results: list[Result]) -> list[Result]:
    """Each rate becomes the result's time over that library's."""
    rates = {result.case: result.rate for result in results if result.library == library}
    if not rates:
        raise ValueError(f"it has no library '{library}'")
    return [replace(result, rate=rates[result.case] / result.rate) for result in results if result.case in rates]


def plot(title: str, results: list[Result], over: str | None, path: Path) -> None:
    import matplotlib  # type: ignore[import]
    from matplotlib.figure import Figure  # type: ignore[import]

    # Names are text, whatever dollar signs they hold.
    matplotlib.rcParams.update({"text.parse_math": False, "svg.fonttype": "none"})
    cases = list(dict.fromkeys(result.case for result in results))
    libraries = list(dict.fromkeys(result.library for result in results))
    figure = Figure(figsize=(11, 2.2 + 0.3 * len(cases)), layout="constrained")
    axes = figure.subplots()
    marks = []
    for index, (library, marker) in enumerate(zip(libraries, cycle("o+s^vDP<>*"))):
        own = [result for result in results if result.library == library]
        colour = f"C{index}"
        marks.append(
            axes.scatter(
                [result.rate for result in own],
                [cases.index(result.case) for result in own],
                marker=marker,
                color=colour,
                alpha=[1 if result.accurate else 0.3 for result in own],
            )
        )
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}" if over else "{x:.0e}")
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    quantity = f"time over that of {over}" if over else "matrices per second on all ranks"
    axes.set_xlabel(f"{quantity}; faint marks are outside the accuracy contract")
    axes.set_yticks(range(len(cases)), cases)
    axes.set_ylim(len(cases) - 0.5, -0.5)
    axes.grid(alpha=0.3)
    axes.set_title(title)
    axes.legend(marks, libraries, loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("picture", type=Path, help="a .png, .svg or .pdf file to write")
    parser.add_argument("--over", metavar="LIBRARY", help="plots each time over this library's")
    arguments = parser.parse_args()
    try:
        title, results = read_report(arguments.report)
        if arguments.over:
            results = relative_to(arguments.over, results)
    except KeyError as error:
        parser.error(f"cannot read the report '{arguments.report}': it has no {error}")
    except (OSError, TypeError, ValueError) as error:
        parser.error(f"cannot read the report '{arguments.report}': {error}")
    try:
        plot(title, results, arguments.over, arguments.picture)
    except ImportError as error:
        parser.error(f"it needs Matplotlib 3.6 or later: {error}")
    except (OSError, ValueError) as error:
        parser.error(f"cannot write '{arguments.picture}': {error}")


if __name__ == "__main__":
    main()
