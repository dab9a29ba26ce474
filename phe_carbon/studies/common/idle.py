"""Doing nothing, as a baseline for the meters."""

import time

from phe_carbon.bench.trial import Trial


class Idle:
    def rest(self, seconds: float) -> Trial:
        def run() -> float:
            start = time.perf_counter()
            time.sleep(seconds)
            return time.perf_counter() - start

        return Trial(run, lambda slept: slept >= 0.9 * seconds)
