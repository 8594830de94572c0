"""Run exported maps on the downloaded rows, and compare with the downloaded probabilities.

Usage: run_exports.py FOLDER DIVISOR COLUMN...
FOLDER holds a folder of exports for each method. The columns, over the divisor, are the model's scores.
"""

import csv
import json
import math
import runpy
import sqlite3
import sys
from pathlib import Path

Row = dict[str, str]


def by_python(folder: Path, rows: list[Row], inputs: list[str], divisor: float) -> list[list[float]]:
    recalibrate = runpy.run_path(str(folder / "recalibrate.py"))["recalibrate"]
    takes_row = recalibrate.__code__.co_argcount == 2
    results = []
    for row in rows:
        scores = [float(row[column]) / divisor for column in inputs]
        groups = [row] if takes_row else []
        results.append(recalibrate(scores, *groups) if len(inputs) > 1 else [recalibrate(scores[0], *groups)])
    return results


def by_sql(folder: Path, rows: list[Row], outputs: int) -> list[list[float]]:
    database = sqlite3.connect(":memory:")
    # Not every SQLite has these. Python's also refuse an overflow or ln 0, as stricter databases do.
    database.create_function("EXP", 1, math.exp)
    database.create_function("LN", 1, math.log)
    names = [name for name in rows[0] if not name.startswith("recalibrated_")]
    columns = ", ".join('"{}" NUMERIC'.format(name.replace('"', '""')) for name in names)
    database.execute(f"CREATE TABLE predictions ({columns})")
    cells = [[row[name] or None for name in names] for row in rows]
    database.executemany(f"INSERT INTO predictions VALUES ({', '.join('?' * len(names))})", cells)
    sql = (folder / "recalibrate.sql").read_text(encoding="utf-8")
    query = sql if outputs > 1 else f"SELECT {sql} FROM predictions"
    return [list(result[-outputs:]) for result in database.execute(query)]


def main() -> None:
    divisor, inputs = float(sys.argv[2]), sys.argv[3:]
    for folder in sorted(Path(sys.argv[1]).iterdir()):
        with (folder / "recalibrated.csv").open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        assert json.loads((folder / "recalibration.json").read_bytes())["method"] == folder.name
        wanted = [[float(row[name]) for name in row if name.startswith("recalibrated_")] for row in rows]
        runs = {"Python": by_python(folder, rows, inputs, divisor), "SQL": by_sql(folder, rows, len(inputs))}
        for language, results in runs.items():
            for row, found, downloaded in zip(rows, results, wanted, strict=True):
                error = max(abs(a - b) for a, b in zip(found, downloaded, strict=True))
                assert error < 1e-9, f"{folder.name} in {language} gives {found} for {row}"
        print(f"{folder.name}: {len(rows)} rows")


main()
