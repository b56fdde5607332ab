"""Try every label, and then the values themselves, for signs of replicates."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from plsflow.errors import counted, listing
from plsflow.labels import Labels
from plsflow.models.units import fingerprints, first_linked, first_with_label
from plsflow.solvers.arrays import Index
from plsflow.validation.observations import Observations
from plsflow.validation.replicates import evidence, stems
from plsflow.validation.replicates.clusters import tight_sets

_TRIED_ROWS = 20_000
_MOST_CLUSTERED_ROWS = 12_000
_STEADY, _RELATED = 0.2, 0.8
_CLEAR_Z = 3.5
_NEAR_RANK = 0.25
# A design has fewer levels than this, or more rows at each.
_MANY_SAMPLES, _FEW_SCANS = 15, 6
_MOST_SCANS = 20
_MANY_TIES = 0.25


@dataclass(frozen=True)
class Replicates:
    """For each row the first of its set, the reasons by their source, and what was left apart."""

    sets: Index
    reasons: dict[str, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def firsts(self) -> Index:
        return np.flatnonzero(self.sets == np.arange(len(self.sets)))

    @property
    def reason(self) -> str:
        return "; ".join(self.reasons.values())

    def joined(self, link: Index, source: str, reason: str) -> Replicates:
        sets = first_linked(self.sets, link)
        if np.array_equal(sets, self.sets):
            return self
        return replace(self, sets=sets, reasons=self.reasons | {source: reason})


@dataclass(frozen=True)
class _Label:
    """`link` is the first row with each row's label. Numbers may be lab values, and coincide.

    A day, or the running number that ends an id, `is_stage` of a series. A response changes little
    within a stage anyway, so there it must not change at all.
    """

    source: str
    origin: str
    link: Index
    are_numbers: bool
    is_stage: bool


def find_replicates(
    rows: Observations,
    known: Index,
    ids: Labels | None,
    columns: Mapping[str, Labels],
    clocks: Collection[str] = (),
) -> Replicates:
    """Rows with one number in `known` belong together anyway. All are in the order of `rows`.

    `clocks` names the columns, or "id", that hold times.
    """
    found = Replicates(first_with_label(known))
    if not rows.Y.size:
        return found
    # Scans come before subsamples, so that a coarser label must show a likeness of its own.
    labels = sorted(
        _labels(rows, ids, columns, clocks), key=lambda label: -len(pd.unique(label.link))
    )
    for label in labels:
        if _marks_replicates(rows, found, label):
            reason = f"{label.origin}, and the response stays the same"
            found = found.joined(label.link, label.source, reason)
    found = _with_unlabelled(rows, found)
    doubts = (_doubt(rows, found, label) for label in labels if not label.is_stage)
    return replace(found, doubts=[*filter(None, doubts)][:1], notes=_left_apart(rows, found))


def _labels(
    rows: Observations, ids: Labels | None, columns: Mapping[str, Labels], clocks: Collection[str]
) -> Iterator[_Label]:
    """Those that have to do with a response in the first rows."""
    tried = slice(_TRIED_ROWS)

    def related(values: Labels) -> bool:
        return evidence.change_within(rows.take(tried), _links(values)).size <= _RELATED

    for name, values in columns.items():
        if related(values[tried]):
            numbers = pd.to_numeric(pd.Series(values[tried]), errors="coerce").notna().mean()
            yield _Label(
                name,
                f'they share their "{name}"',
                _links(values),
                bool(numbers > 0.5),
                name in clocks,
            )
    if ids is not None:
        for pattern, some in stems.distinct_stems(ids[tried]):
            if related(some):
                link = _links(stems.stems(ids, pattern))
                pair = ids[link == link[np.argmax(link != np.arange(len(link)))]]
                example = listing(sorted(set(pair))[:2])
                is_stage = "id" in clocks or pattern in stems.ENDINGS
                yield _Label(
                    "id", f"their ids have one stem, as in {example}", link, False, is_stage
                )


def _links(labels: Labels) -> Index:
    """A blank links nothing."""
    return np.where(labels == "", np.arange(len(labels)), first_with_label(labels))


def _marks_replicates(rows: Observations, found: Replicates, label: _Label) -> bool:
    sets = first_linked(found.sets, label.link)
    if np.array_equal(sets, found.sets):
        return False
    firsts = found.firsts
    change = evidence.change_within(rows.take(firsts), sets[firsts])
    if (change.often if label.is_stage else change.size) > _STEADY or evidence.are_levels(
        rows, sets
    ):
        return False
    sizes = np.bincount(sets[firsts])
    many_small = np.count_nonzero(sizes) >= _MANY_SAMPLES and sizes.max() <= _FEW_SCANS
    if many_small and change.often <= _STEADY and not (label.are_numbers or found.reasons):
        return True
    return evidence.likeness(rows.take(firsts), sets[firsts]).z >= _CLEAR_Z


def _with_unlabelled(rows: Observations, found: Replicates) -> Replicates:
    reason = "their responses are equal and their predictors nearly so"
    unknown = np.asarray(np.isnan(rows.Y).all(axis=1))
    ties = np.where(unknown, np.arange(len(rows)), first_with_label(fingerprints(rows.Y)))
    firsts = found.firsts[~unknown[found.firsts]]
    if len(pd.unique(ties[firsts])) < len(firsts) <= _MOST_CLUSTERED_ROWS:
        link = np.arange(len(rows))
        link[firsts] = firsts[tight_sets(rows.take(firsts), ties[firsts])]
        if not evidence.are_levels(rows, first_linked(found.sets, link)):
            found = found.joined(link, "", reason)
    # Noisy scans make no tight clusters, but equal numbers then point them out.
    firsts = found.firsts
    tied = np.mean(np.bincount(ties[firsts])[ties[firsts]] > 1)
    # A few values with many rows each are kinds of sample, however alike the rows of a kind are.
    kinds = len(pd.unique(ties)) < min(_MANY_SAMPLES, len(rows) / _MOST_SCANS)
    if rows.is_class.all() or tied < _MANY_TIES or kinds:
        return found
    likeness = evidence.likeness(rows.take(firsts), ties[firsts])
    alike = likeness.z >= _CLEAR_Z and likeness.rank <= _NEAR_RANK
    if alike and not evidence.are_levels(rows, first_linked(found.sets, ties)):
        return found.joined(ties, "", reason)
    return found


def _doubt(rows: Observations, found: Replicates, label: _Label) -> str | None:
    """Rows of one label may be separate samples, and yet tell of each other."""
    firsts = found.firsts
    count = len(pd.unique(label.link[firsts]))
    if label.are_numbers or not 5 <= count <= len(firsts) / 2:
        return None
    change = evidence.change_within(rows.take(firsts), label.link[firsts])
    if not _STEADY < change.size <= _RELATED:
        return None
    if evidence.likeness(rows.take(firsts), label.link[firsts]).z < _CLEAR_Z:
        return None
    return (
        f"The rows fall into {counted(count, 'set')} that resemble each other: {label.origin}. The"
        " response changes within a set, so they were not taken for replicates. The error is too"
        " low for samples from a new set: to allow for that, name the sets with `group`."
    )


def _left_apart(rows: Observations, found: Replicates) -> list[str]:
    """Many values that each occur equally often are no coincidence, so the user may wonder."""
    if rows.is_class.all():
        return []
    sizes = pd.Series(fingerprints(rows.Y[found.firsts])).value_counts()
    usual = sizes.mode()[0]
    if len(sizes) < _MANY_SAMPLES or usual < 2 or np.mean(sizes == usual) < 0.8:
        return []
    return [
        f"The responses come in {len(sizes):,} sets of about {usual} equal rows. They were left"
        " apart, since their predictors are no more alike than the responses explain, as in a"
        " design. If each set is one sample, name the sets with `group`."
    ]
