"""What the benchmarks share: data like spectra, a clock, and a table."""

import re
import time
import tracemalloc

import netCDF4
import numpy as np
from threadpoolctl import threadpool_limits


def spectra(samples, variables, responses=1, draw=0):
    """Mixtures of 12 constituents with overlapping bands, under scatter and detector noise."""
    generator = np.random.default_rng(0)
    axis = np.linspace(0, 1, variables)
    centres, widths = generator.uniform(0, 1, (12, 4, 1)), generator.uniform(0.01, 0.1, (12, 4, 1))
    pure = np.exp(-0.5 * ((axis - centres) / widths) ** 2).sum(axis=1) / 4
    generator = np.random.default_rng([1, draw])
    amounts = generator.uniform(0, 1, (samples, 12))
    X = generator.normal(0, 0.002, (samples, variables))
    for rows in np.array_split(np.arange(samples), 1 + X.size // 5_000_000):
        path, offset = generator.normal([[[1]], [[0.5]]], 0.05, (2, len(rows), 1))
        X[rows] += path * (amounts[rows] @ pure) + offset
    return X, amounts[:, :responses] + generator.normal(0, 0.02, (samples, responses))


def write_netcdf(file, samples, variables):
    """A tenth at a time, so that the largest table is never whole in memory."""
    with netCDF4.Dataset(file, "w") as target:
        for dim, size in (("sample", samples), ("variable", variables)):
            target.createDimension(dim, size)
        target.createVariable("variable", "f8", ("variable",))[:] = 1000.0 + np.arange(variables)
        X, y = (
            target.createVariable("X", "f8", ("sample", "variable")),
            target.createVariable("y", "f8", ("sample",)),
        )
        for part, rows in enumerate(np.array_split(np.arange(samples), 10)):
            values, response = spectra(len(rows), variables, draw=part)
            X[rows[0] : rows[-1] + 1], y[rows[0] : rows[-1] + 1] = values, response[:, 0]


def timed(work, budget=1.0):
    """The shortest time of as many runs as fit the budget in seconds, and the result."""
    shortest, started = np.inf, time.perf_counter()
    while shortest == np.inf or time.perf_counter() - started < budget:
        start = time.perf_counter()
        result = work()
        shortest = min(shortest, time.perf_counter() - start)
    return shortest, result


def cpu_time(work, budget=0.5, fewest=1):
    """The shortest CPU time on one thread, of as many runs as fit the budget, and the result."""
    times = []
    with threadpool_limits(1):
        while sum(times) < budget or len(times) < fewest:
            start = time.process_time()
            result = work()
            times.append(time.process_time() - start)
    return min(times), result


def peak_megabytes(work):
    """Of the arrays that the work allocates, its inputs not counted."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def job_costs(output):
    """Each job's name, CPU seconds and MB, from the last line of its log."""
    return [
        (log.stem, float(seconds), int(mb))
        for log in output.rglob("*.log")
        for seconds, mb in re.findall(r"with ([\d.]+) s of CPU and (\d+) MB", log.read_text())
    ]


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def table(title, *columns):
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def disagreement(ours, theirs, Y, strict=True):
    """The largest difference, in standard deviations of y. A benchmark of wrong answers stops."""
    difference = float(np.max(np.abs(ours - theirs) / Y.std(axis=0)))
    if strict and not difference < 1e-5:
        raise SystemExit(f"The answers differ by {difference:.0e} standard deviations of y.")
    return f"{difference:.0e}"
