"""Run the query in docs/warehouse.md on three engines, and hold its reports to the stated rounding error.

Usage: warehouse.py PLUMBLINE
"""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import psycopg
from make_data import write_binary
from pyspark.sql import SparkSession
from scipy.special import expit, logit

ROWS = 1_000_000
GUIDE = Path(__file__).resolve().parents[2] / "docs" / "warehouse.md"
LOGIT_ERROR = 0.005
PROBABILITY_ERROR = LOGIT_ERROR / 4
FITTED_SHARE = 0.001
SUMMING_ERROR = 1e-12

# By figure name and slice.
Figures = dict[tuple[str, str], float]


def on_duckdb(query: str, raw: Path) -> Path:
    result = raw.with_name("duckdb.csv")
    with duckdb.connect() as connection:
        connection.read_csv(str(raw)).create_view("predictions")
        connection.sql(query).write_csv(str(result))
    return result


def on_postgresql(query: str, raw: Path) -> Path:
    result, rows = (
        raw.with_name("postgresql.csv"),
        pl.read_csv(raw).select("prob", "label", "region", "split"),
    )
    with psycopg.connect(os.environ["PLUMBLINE_POSTGRES"]) as connection:
        connection.execute(
            "CREATE TEMPORARY TABLE predictions (prob float8, label int, region text, split text)"
        )
        with connection.cursor().copy("COPY predictions FROM STDIN (FORMAT csv, HEADER)") as copy:
            copy.write(rows.write_csv())
        with connection.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv, HEADER)") as copy:
            result.write_bytes(b"".join(copy))
    return result


def on_spark(query: str, raw: Path) -> Path:
    result = raw.with_name("spark")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    with builder.config("spark.sql.warehouse.dir", str(raw.parent)).getOrCreate() as spark:
        spark.read.csv(str(raw), header=True, inferSchema=True).createTempView("predictions")
        spark.sql(query).coalesce(1).write.parquet(str(result))
    return next(result.glob("*.parquet"))


def report(program: str, file: Path) -> Figures:
    """No role is named, so this also shows that the file needs only to be dropped."""
    command = [program, str(file), "--format", "figures"]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    rows = csv.DictReader(lines)
    return {(row["figure"], row["slice"]): float(row["value"]) for row in rows if row["value"]}


def ece_bound(rows: pl.DataFrame) -> float:
    edges = np.arange(1, 15) / 15
    crosses = edges.searchsorted(rows["prob"].to_numpy()) != edges.searchsorted(rows["rounded"].to_numpy())
    return PROBABILITY_ERROR + 2 * float(crosses.mean())


def auc_bound(rows: pl.DataFrame) -> float:
    ties = rows.group_by("rounded").agg(events=pl.col("label").sum(), others=(1 - pl.col("label")).sum())
    events, others = ties["events"].to_numpy(), ties["others"].to_numpy()
    return float(events @ others / (events.sum() * others.sum())) / 2


def coverage_bound(rows: pl.DataFrame, threshold: float) -> float:
    test = rows.filter(split="test")
    scores = np.abs(test["label"].to_numpy() - test["prob"].to_numpy())
    return float(np.mean(np.abs(scores - threshold) <= 2 * PROBABILITY_ERROR))


def bounds(raw: Path, exact: Figures) -> Figures:
    rows = pl.read_csv(raw)
    rows = rows.with_columns(rounded=expit(logit(rows["prob"].to_numpy()).round(2)))
    overall = {
        "data.rows": 0.0,
        "calibration.observed": 0.0,
        "calibration.predicted": PROBABILITY_ERROR,
        "calibration.brier": 2 * PROBABILITY_ERROR,
        "calibration.log_loss": LOGIT_ERROR,
        "calibration.ece": ece_bound(rows),
        "calibration.auc": auc_bound(rows),
        "conformal.threshold": PROBABILITY_ERROR,
        "conformal.coverage": coverage_bound(rows, exact["conformal.threshold", ""]),
    }
    for name in ["calibration.slope", "recalibration.temperature", "recalibration.platt_slope"]:
        overall[name] = FITTED_SHARE * exact[name, ""]
    found = {(name, ""): bound for name, bound in overall.items()}
    for region in rows["region"].unique().sort():
        group = f"region={region}"
        found["subgroups.rows", group] = found["subgroups.observed", group] = 0.0
        found["subgroups.brier", group] = 2 * PROBABILITY_ERROR
        found["subgroups.ece", group] = ece_bound(rows.filter(region=region))
    return found


def main(program: str) -> bool:
    query = GUIDE.read_text(encoding="utf-8").split("```sql")[1].split("```")[0]
    with tempfile.TemporaryDirectory() as folder:
        raw = Path(folder) / "raw.csv"
        write_binary(ROWS, raw)
        exact = report(program, raw)
        allowed = bounds(raw, exact)
        reports = [report(program, engine(query, raw)) for engine in (on_duckdb, on_postgresql, on_spark)]
    print("| Figure | Raw rows | Bound | DuckDB differs by | PostgreSQL | Spark |\n|---|---|---|---|---|---|")
    holds = True
    for key, bound in allowed.items():
        gaps = [abs(figures[key] - exact[key]) for figures in reports]
        holds &= max(gaps) <= bound + SUMMING_ERROR
        name = " ".join(key).strip()
        print(f"| {name} | {exact[key]:.7g} | {bound:.2g} | " + "".join(f"{gap:.2g} | " for gap in gaps))
    print("Every figure is within its bound." if holds else "FAILED: a figure is outside its bound.")
    return holds


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1]) else 1)
