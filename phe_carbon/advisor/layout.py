"""The program that a workload stands for. docs/estimating.md spells it out."""

import math
from dataclasses import dataclass, replace

from phe_carbon.advisor.workload import Workload


@dataclass(frozen=True)
class Layout:
    """One key's share of a job. Each party holds a block of values, whose columns are results.

    The counts need not be whole, until the job is to be run.
    """

    job: Workload
    keys: float  # at least 1: a job that makes no key uses one that exists
    parties: float  # the senders, or else the key's owner
    rows: float  # a party's values for each of its results
    columns: float  # the results that a party adds to
    groups: float  # the sets of parties that add to different results
    passes: float  # how often each value is combined into its result

    @classmethod
    def of(cls, job: Workload) -> "Layout":
        keys = max(1, job.keys)
        parties, results = max(1, job.senders / keys), max(1, job.decryptions / keys)
        values = max(job.encryptions / keys, results)
        columns = min(results, values / parties)
        first_pass, operations = values - results, job.operations / keys
        if operations < first_pass and not job.batched:
            passes = operations / first_pass
        else:
            passes = max(1, (operations + results) / values)
        rows = values / parties / columns
        return cls(job, keys, parties, rows, columns, results / columns, passes)

    @property
    def values(self) -> float:
        return self.parties * self.rows * self.columns

    @property
    def results(self) -> float:
        return self.groups * self.columns

    @property
    def encrypting(self) -> float:
        """How many parties encrypt under all keys: none in a job that only decrypts."""
        return self.job.encryptions / (self.rows * self.columns)

    @property
    def travels(self) -> bool:
        """Whether values and results leave the key's owner, and so are saved and loaded."""
        return bool(self.job.transfers or self.job.stored_days)

    @property
    def saves_values(self) -> bool:
        return self.travels or bool(self.job.senders)

    @property
    def combines(self) -> bool:
        """If not, the results are the values themselves."""
        return self.passes * self.values > self.results * (1 + 1e-9)

    def arrays(self, slots: int) -> "Arrays":
        """With `slots` values to a ciphertext. A block is packed along its longer side."""
        rows, columns = self.rows, self.columns
        if slots == 1:
            return Arrays(1, rows * columns, rows * columns, rows > 1, columns, columns)
        if rows >= columns:
            return Arrays(columns, rows, _ceiling(rows / slots), True, 1, 1)
        cells = _ceiling(columns / slots)
        return Arrays(rows, columns, cells, False, columns, cells)

    def whole(self) -> Workload:
        """The nearest job that can be run."""
        job = self.job
        if job.encryptions < max(job.decryptions, job.operations > 0):
            raise ValueError(
                "a job can be run only if it encrypts the values that it combines or decrypts; "
                "raise encryptions"
            )
        if job.verified and round(self.passes) != 1:
            raise ValueError(
                "a verified job is run as a tally, which adds each value once; "
                "set operations to the number of encryptions"
            )
        keys, parties, rows, columns, groups = (
            max(1, round(count))
            for count in (self.keys, self.parties, self.rows, self.columns, self.groups)
        )
        values, results = parties * rows * columns, min(groups, parties) * columns
        return replace(
            job,
            keys=keys * bool(job.keys),
            encryptions=keys * values * bool(job.encryptions),
            operations=keys * max(0, round(self.passes) * values - results),
            decryptions=keys * results * bool(job.decryptions),
            senders=keys * parties * bool(job.senders),
        )

    def halved(self) -> "Layout":
        """With half of whatever it has most of."""
        counts = {n: getattr(self, n) for n in ("keys", "parties", "rows", "columns", "passes")}
        largest = max(counts, key=counts.__getitem__)
        return replace(self, **{largest: max(1, counts[largest] / 2)})


@dataclass(frozen=True)
class Arrays:
    """What each party encrypts, and the totals that those arrays are added into."""

    count: float  # for each party
    values: float  # in each array
    cells: float  # ciphertexts in each array
    reduced: bool  # whether an array is summed before it is added to a total
    total_values: float  # results in each total
    total_cells: float


def _ceiling(count: float) -> int:
    return math.ceil(count - 1e-9)
