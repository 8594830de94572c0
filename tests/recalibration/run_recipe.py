"""Run the query in docs/warehouse.md on DuckDB and PostgreSQL, and compare with the same sums made here."""

import math
import os
import random
from collections import Counter
from pathlib import Path

import duckdb
import psycopg

GUIDE = Path(__file__).resolve().parents[2] / "docs" / "warehouse.md"
TABLE = "CREATE TEMPORARY TABLE predictions (prob DOUBLE PRECISION, label INTEGER, region TEXT, split TEXT)"


def main() -> None:
    query = GUIDE.read_text(encoding="utf-8").split("```sql")[1].split("```")[0]
    draw = random.Random(1)
    scores = [draw.random() ** 4 for _ in range(500)] + [0.0, 1.0, 1.5, math.nan, None]
    rows = [(p, draw.randrange(2), draw.choice("ab"), "test") for p in scores]
    clipped = [
        (min(max(row[0], 1e-15), 1 - 1e-15), row[1:])
        for row in rows
        if row[0] is not None and 0 <= row[0] <= 1
    ]
    wanted = Counter((round(100 * math.log(p / (1 - p))), *rest) for p, rest in clipped)
    for connection, mark in (
        (duckdb.connect(), "?"),
        (psycopg.connect(os.environ["PLUMBLINE_POSTGRES"]), "%s"),
    ):
        connection.execute(TABLE)
        for row in rows:
            connection.execute(f"INSERT INTO predictions VALUES ({', '.join([mark] * 4)})", row)
        lines = connection.execute(query).fetchall()
        assert all(abs(logit - round(logit, 2)) < 1e-12 for logit, *_ in lines)
        assert {(round(100 * logit), *rest): count for logit, *rest, count in lines} == wanted


main()
