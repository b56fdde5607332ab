"""The end of a run: the results or the faults on the terminal, and the exit status."""

import sys
from typing import Any

from plsflow.report.overview import results_table, write_index
from plsflow.running.last_good import LastGood
from plsflow.running.layout import INDEX, LOGS, REPORT, SUMMARY, shown
from plsflow.running.plan import Plan
from plsflow.running.state import CRASH, INPUT_FAULT, read_json


def tell_results(plan: Plan) -> None:
    """Print the table of the finished datasets, and the page to open."""
    if summaries := _summaries(plan):
        only = next(iter(plan.datasets))
        page = plan.output / INDEX if len(plan.datasets) > 1 else plan.output / only / REPORT
        text = f"\n{results_table(summaries).rstrip()}\n\nReport: {shown(page)}"
        # A name that the terminal cannot show must not turn a finished run into a crash.
        print(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))


def tell_failure(plan: Plan) -> int:
    """Print what finished and what went wrong. Return 2 if only the input is at fault, else 1."""
    finished = _summaries(plan)
    if finished and len(plan.datasets) > 1:
        _index_finished(plan, finished)
    tell_results(plan)
    sys.stdout.flush()

    statuses = set()
    for folder, dataset in plan.datasets.items():
        label = f"{dataset.name}: " if len(plan.datasets) > 1 else ""
        faults = plan.state.messages(folder, INPUT_FAULT)
        crashes = plan.state.messages(folder, CRASH)
        for fault in faults:
            print(f"{label}{fault}", file=sys.stderr)
            statuses.add(2)
        if crashes or not (faults or dataset.name in finished):
            cause = "".join(f" {crash}." for crash in crashes if crash)
            logs = shown(plan.output / folder / LOGS)
            print(f"{dataset.name}: not finished.{cause} The logs are in {logs}", file=sys.stderr)
            statuses.add(1)
        if (last_good := LastGood(plan.state, folder)).exists():
            place = shown(last_good.folder)
            print(f"{label}The last good results, not current, are in {place}", file=sys.stderr)
    return min(statuses, default=1)


def _summaries(plan: Plan) -> dict[str, Any]:
    """The summaries that were made under this plan's requests."""
    return {
        dataset.name: read_json(plan.output / folder / SUMMARY)
        for folder, dataset in plan.datasets.items()
        if plan.delivered(folder, "report")
        and plan.ledger(folder).intact([plan.output / folder / SUMMARY])
    }


def _index_finished(plan: Plan, summaries: dict[str, Any]) -> None:
    """The index rule needs every dataset, and one bad file should not hide the other 499."""
    folders = {dataset.name: folder for folder, dataset in plan.datasets.items()}
    ledger = plan.ledger(INDEX)
    with plan.state.scratch_folder() as scratch:
        write_index(summaries, {name: folders[name] for name in summaries}, scratch / INDEX)
        # Listed under a request that nobody posts, so that the next run removes it.
        ledger.deliver(ledger.folder / "partial.json", {scratch / INDEX: plan.output / INDEX})
