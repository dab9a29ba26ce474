"""Encrypts a Spark DataFrame's column and sums it by group, with the public key alone."""

import os
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np

import phe

_Total = tuple[tuple[Any, ...], str, int]  # a group's labels, its encrypted sum and its count


def start_spark(master: str) -> Any:
    """A SparkSession. A local one stays on loopback, without its web page."""
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        raise ValueError(
            "Spark is not installed; in the kit's folder, run: pip install '.[spark]'"
        ) from None
    builder = SparkSession.builder.master(master).appName("phe-carbon")
    if master.startswith("local"):
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
        builder = builder.config(
            map={
                "spark.driver.host": "127.0.0.1",
                "spark.driver.bindAddress": "127.0.0.1",
                "spark.ui.enabled": "false",
            }
        )
    return builder.getOrCreate()


@lru_cache(maxsize=2)
def _key(text: str) -> phe.PublicKey:
    """One key for each worker process, so that its tables serve every task."""
    return phe.loads(text)


def _public_text(public: phe.PublicKey) -> str:
    if not isinstance(public, phe.PublicKey):
        raise phe.Error("only a public key may go to a cluster; pass key.public_key")
    return phe.dumps(public)


def encrypt_column(frame: Any, column: str, public: phe.PublicKey, **declaration: Any) -> Any:
    """`frame` with each value of `column` replaced by its ciphertext, as `phe.dumps` text.

    `declaration` is `bound=` and `decimals=`. A null stays null, so which rows are null is visible.
    """
    from pyspark.sql.functions import udf

    key_text = _public_text(public)
    # Spark widens a float to a double, which would turn 0.1 into 0.10000000149.
    single_precision = frame.select(frame[column]).dtypes[0][1] == "float"

    def encrypt(value: Any) -> str | None:
        if value is None:
            return None
        number = np.float32(value) if single_precision else value
        return phe.dumps(_key(key_text).encrypt(number, **declaration))

    # Non-deterministic, or Spark might encrypt a row twice or share one result between rows.
    return frame.withColumn(
        column, udf(encrypt, "string", useArrow=False).asNondeterministic()(frame[column])
    )


def _group_key(label: Any) -> Any:
    """Equal and hashable in Python just where Spark's own grouping finds labels equal."""
    if isinstance(label, list | tuple):
        return tuple(map(_group_key, label))
    if isinstance(label, datetime):  # Python equates the two passes of autumn's repeated hour
        return label, label.fold
    if isinstance(label, bytearray):
        return bytes(label)
    return label if label == label else "NaN"


def sum_by_group(
    frame: Any, groups: str | Sequence[str], column: str, public: phe.PublicKey
) -> Any:
    """The encrypted `sum` and the plain `count` of an encrypted column's values in each group."""
    from pyspark.sql.types import LongType, StringType, StructField, StructType

    key_text, names = _public_text(public), [groups] if isinstance(groups, str) else list(groups)
    if {"sum", "count"} & set(names):
        raise ValueError("rename the group columns called 'sum' or 'count'")

    def totals(pairs: Iterator[tuple[Any, _Total]]) -> Iterator[tuple[Any, _Total]]:
        """Each group is stored, and so re-randomised, once for many rows."""
        key, running = _key(key_text), {}  # type: ignore[var-annotated]
        for group, (labels, text, count) in pairs:
            ciphertext = phe.loads(text, key)
            if group in running:
                ciphertext, count = ciphertext + running[group][1], count + running[group][2]
            running[group] = labels, ciphertext, count
        for group, (labels, total, count) in running.items():
            yield group, (labels, phe.dumps(total), count)

    present = frame.select(*(frame[name] for name in names), frame[column]).where(
        frame[column].isNotNull()
    )
    pairs = present.rdd.map(lambda row: (_group_key(row[:-1]), (row[:-1], row[-1], 1)))
    merged = (
        pairs.mapPartitions(totals)
        .partitionBy(max(1, pairs.getNumPartitions()))
        .mapPartitions(totals)
    )
    fields = [
        *present.schema.fields[:-1],
        StructField("sum", StringType()),
        StructField("count", LongType()),
    ]
    return frame.sparkSession.createDataFrame(
        merged.values().map(lambda total: (*total[0], *total[1:])), StructType(fields)
    )
