"""Runs cases on a Spark cluster's executors, each row labelled with its worker's hardware."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from phe_carbon.bench.cases import Case, Fixture, Plan
from phe_carbon.bench.runner import Row, Runner, Step
from phe_carbon.results.machine import describe_machine


def cluster_rows(
    spark: Any,
    cases: Sequence[Case],
    plan: Plan,
    steps: Sequence[Step],
    environment: str,
    recorded_versions: dict[int, Row],
) -> Iterator[Row | None]:
    """As `Runner.rows`. One task covers one fixture, so a retried task repeats no saved row."""
    shares: dict[Fixture | None, list[Step]] = {}
    for step in steps:
        shares.setdefault(cases[step[0]].fixture, []).append(step)

    def on_executor(share: list[Step]) -> list[Row | None]:
        machine = describe_machine(environment)
        runner = Runner(cases, plan, (), recorded_versions)
        return [row and row | machine for row in runner.rows(share)]

    def run(share: list[Step]) -> list[Row | None]:
        return spark.sparkContext.parallelize([share], 1).flatMap(on_executor).collect()

    # One job each, so that rows are saved as tasks finish.
    pool = ThreadPoolExecutor(max(1, min(len(shares), 256)))
    try:
        for job in as_completed([pool.submit(run, share) for share in shares.values()]):
            yield from job.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
