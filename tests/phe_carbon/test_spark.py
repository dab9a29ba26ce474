"""On a local cluster with real executor processes."""

import shutil
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import psutil
import pytest

import phe
from phe_carbon import benchmark
from phe_carbon.spark import encrypt_column, start_spark, sum_by_group
from phe_carbon.studies.catalogue import study_cases


@pytest.fixture
def without_leftovers():
    """Spark's JVM outlives its session, and later tests would count its CPU time."""
    before = set(psutil.Process().children(recursive=True))
    yield
    for process in set(psutil.Process().children(recursive=True)) - before:
        with suppress(psutil.Error):
            process.kill()


@pytest.mark.usefixtures("without_leftovers")
def test_spark(need, key_for, tmp_path):
    need("pyspark")
    need("java", shutil.which("java") or "")
    key, marker = key_for("paillier"), str(tmp_path / "failed once")

    def fail_once(rows):
        from pyspark import TaskContext

        for at, row in enumerate(rows):
            if at == 20 and TaskContext.get().attemptNumber() == 0:
                open(marker, "w").close()
                raise RuntimeError("this task fails half-way, once")
            yield row

    with start_spark("local-cluster[2,1,1024]") as spark:
        spark.sparkContext.setLogLevel("OFF")
        values = [("ab"[at % 2], Decimal("-10.25")) for at in range(200)] + [
            ("a", None),
            (None, Decimal(1)),
        ]
        frame = spark.createDataFrame(values, "team string, pay decimal(12,2)")
        encrypted = encrypt_column(frame, "pay", key.public_key, bound=1000, decimals=2)
        assert encrypted.select("pay").distinct().count() == 202  # no shared randomness
        flaky = spark.createDataFrame(encrypted.rdd.mapPartitions(fail_once), encrypted.schema)
        totals = {
            row.team: (key.decrypt(phe.loads(row["sum"], key), exact=True), row["count"])
            for row in sum_by_group(flaky, "team", "pay", key.public_key).collect()
        }
        assert totals == {"a": (Fraction(-1025), 100), "b": (Fraction(-1025), 100), None: (1, 1)}
        assert (tmp_path / "failed once").exists()
        with pytest.raises(phe.Error, match="only a public key"):
            encrypt_column(frame, "pay", key)

        nan = float("nan")
        odd = [(nan, [nan], b"x", 0.1), (0.0, [], b"y", 0.2), (-0.0, [], b"y", 0.3)] * 4
        frame = spark.createDataFrame(odd, "a double, b array<double>, c binary, pay float")
        encrypted = encrypt_column(frame, "pay", key.public_key)
        found = sum_by_group(encrypted, ["a", "b", "c"], "pay", key.public_key).sort("a").collect()
        sparks_own = frame.groupBy("a", "b", "c").count().sort("a").collect()
        assert [row["count"] for row in found] == [row["count"] for row in sparks_own] == [8, 4]
        assert [key.decrypt(phe.loads(row["sum"], key)) for row in found] == [2, 0.4]

        cases = [
            c
            for c in study_cases("phe")
            if (c.security, c.implementation, c.operation) == (80, "phe-carbon", "encrypt")
        ][:3]
        for _ in range(2):  # the second time, nothing is left to do
            rows = benchmark(
                cases, tmp_path / "out.csv", spark=spark, repetitions=2, progress=False
            )
            assert rows[["status", "environment"]].to_numpy().tolist() == [["ok", "Spark"]] * 6
        assert rows["cpu"].ne("").all()
