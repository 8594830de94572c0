#!/usr/bin/env python3
"""Write the small simulated files in tests/table/fixtures, each with the library that people use.

Needs numpy, pandas, polars, pyarrow and openpyxl. The files named scores.* hold the same table.
"""

import datetime as dt
import gzip
import uuid
import warnings
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "table" / "fixtures"
ROWS = 60


def scores() -> pd.DataFrame:
    rng = np.random.default_rng(1)
    probability = rng.uniform(0.02, 0.98, ROWS).round(4)
    return pd.DataFrame(
        {
            "probability": probability,
            "outcome": (rng.random(ROWS) < probability).astype(int),
            "region": rng.choice(["north", "süd", "east"], ROWS),
        }
    )


def write_scores(table: pd.DataFrame) -> None:
    text = table.to_csv(index=False, lineterminator="\n").encode()
    (FOLDER / "scores.csv").write_bytes(text)
    (FOLDER / "scores.csv.gz").write_bytes(gzip.compress(text, mtime=0))
    with zipfile.ZipFile(FOLDER / "scores.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("scores.csv"), text, zipfile.ZIP_DEFLATED)
    table.to_json(FOLDER / "scores.json", orient="records")
    table.to_json(FOLDER / "scores.jsonl", orient="records", lines=True)
    table.to_excel(FOLDER / "scores.xlsx", index=False)
    records = table.to_records(index=False, column_dtypes={"region": "U5"})
    np.save(FOLDER / "scores.npy", records)
    np.savez_compressed(FOLDER / "scores.npz", **{name: records[name] for name in table.columns})


def write_scores_parquet(table: pd.DataFrame) -> None:
    arrow = pa.Table.from_pandas(table).replace_schema_metadata()
    encodings = {
        "probability": "BYTE_STREAM_SPLIT",
        "outcome": "DELTA_BINARY_PACKED",
        "region": "DELTA_BYTE_ARRAY",
    }
    options: dict[str, dict[str, object]] = {
        "snappy": {"compression": "snappy", "row_group_size": 40},
        "gzip": {"compression": "gzip"},
        "lz4": {"compression": "lz4"},
        "zstd-v2": {"compression": "zstd", "data_page_version": "2.0"},
        "delta": {"compression": "none", "use_dictionary": False, "column_encoding": encodings},
    }
    for name, chosen in options.items():
        pq.write_table(arrow, FOLDER / f"scores.{name}.parquet", store_schema=False, **chosen)
    pl.from_pandas(table).write_parquet(FOLDER / "scores.polars.parquet")


def write_parquet_types() -> None:
    noon = dt.datetime(1969, 7, 20, 12, 30)
    dense = {"type": 1, "size": None, "indices": None, "values": [0.25, 0.75]}
    spark_vector = pa.struct(
        {
            "type": pa.int8(),
            "size": pa.int32(),
            "indices": pa.list_(pa.int32()),
            "values": pa.list_(pa.float64()),
        }
    )
    columns = {
        "single": pa.array([0.1, None, 1], pa.float32()),
        "half": pa.array(np.array([0.5, 0.25, 2], np.float16)),
        "id": pa.array([2**53 + 1, 2**64 - 1, 7], pa.uint64()),
        "flag": [True, False, None],
        "price": pa.array([Decimal("0.35"), Decimal("-1.10"), None], pa.decimal128(9, 2)),
        "wide": pa.array([Decimal("100.57"), Decimal("-2.5"), None], pa.decimal256(76, 38)),
        "day": [noon.date(), None, dt.date(2024, 2, 29)],
        "time": pa.array([noon, None, None], pa.timestamp("ns")),
        "key": pa.array([uuid.UUID(int=171).bytes, None, None], pa.binary(16)),
        "p": [None, [0.2, 0.8], [0.6, None]],
        "tags": [[1, 2], [1, 2, 3], []],
        "model": [{"name": "a"}, None, {"name": "b"}],
        "spark": pa.array([dense] * 3, spark_vector),
    }
    pq.write_table(pa.table(columns), FOLDER / "types.parquet", compression="none", store_schema=False)
    pq.write_table(pa.table({"time": [noon]}), FOLDER / "int96.parquet", use_deprecated_int96_timestamps=True)


def write_lists() -> None:
    """The same rows as Parquet, as JSON Lines, and as pandas prints them in cells."""
    pairs = [[("dog", 0.7), ("cat", 0.3)], [("cat", 0.6), ("owl", 0.4)]]
    frame = pd.DataFrame(
        {
            "objects": [[{"score": score, "label": label} for label, score in row] for row in pairs],
            "wrapped": [[[{"label": label, "prob": score} for label, score in row]] for row in pairs],
            "map": [dict(sorted(row)) for row in pairs],
            "names": [[label for label, _ in row] for row in pairs],
            "beside": [[score for _, score in row] for row in pairs],
            "top": [{"label": row[0][0], "score": row[0][1]} for row in pairs],
            "ragged": [[0.5], [0.1, 0.2, 0.7]],
            "grid": [[[1.5, 2.5], [3.5, 4.5]], [[5.5, 6.5], [7.5, 8.5]]],
            "spark": [
                {"type": 0, "size": 3, "indices": [2], "values": [1.0]},
                {"type": 1, "size": None, "indices": None, "values": [0.2, 0.3, 0.5]},
            ],
            "region": ["NA", "null"],
        }
    )
    frame.to_json(FOLDER / "lists.jsonl", orient="records", lines=True)
    arrow = pa.table({name: list(frame[name]) for name in frame.columns})
    arrow = arrow.set_column(2, "map", pa.array(pairs, pa.map_(pa.string(), pa.float32())))
    pq.write_table(arrow, FOLDER / "lists.parquet", compression="none", store_schema=False)
    frame["spark"] = ["(3,[2],[1.0])", "[0.2,0.3,0.5]"]
    frame.to_csv(FOLDER / "lists.csv", index=False, lineterminator="\n")


def write_arrays() -> None:
    logits = np.arange(12, dtype=np.float32).reshape(4, 3) / 10
    labels = np.array([0, 2, 1, 2], dtype=">i2")
    np.save(FOLDER / "logits.npy", np.asfortranarray(logits))
    np.save(FOLDER / "labels.npy", labels)
    np.save(FOLDER / "pickled.npy", np.array([{}, {}]))
    members = np.arange(24).reshape(2, 4, 3)
    np.savez(FOLDER / "members-first.npz", logits=members, labels=labels, classes=["a", "b", "c"], seed=1)
    np.savez(FOLDER / "members-last.npz", logits=members.transpose(1, 2, 0), labels=labels)
    np.savez(FOLDER / "ambiguous.npz", logits=np.zeros((4, 4, 3)), labels=labels)


def write_workbook() -> None:
    book = openpyxl.Workbook()
    book.active.title = "About"
    book.active.append(["Notes"])
    book.active.append(["Simulated scores"])
    sheet = book.create_sheet("Scores")
    sheet.append(["Model export"])
    sheet.append([])
    sheet.append([None, "day", "risk", "defaulted"])
    sheet.append([None, dt.date(2024, 2, 1), 0.35, True])
    sheet.append([None, dt.datetime(2024, 2, 2, 9, 30), "#N/A", False])
    sheet.append([None, "Total", 0.35])
    sheet["C4"].number_format = "0%"
    book.save(FOLDER / "report.xlsx")


def write_checked_and_periods() -> None:
    plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    pq.write_table(
        pa.table({"p": [0.25, 0.75]}), FOLDER / "checksums.parquet", write_page_checksum=True, **plain
    )
    days = pd.to_datetime(["1969-07-21 09:00", "2026-02-04 17:00"])
    warnings.filterwarnings("ignore", "PeriodDtype.B. is deprecated")
    frame = pd.DataFrame(
        {unit: days.to_period(unit) for unit in ["Y", "Q", "M", "W", "W-WED", "B", "D", "h"]}
    )
    pq.write_table(pa.Table.from_pandas(frame), FOLDER / "periods.parquet")
    frame.to_csv(FOLDER / "periods.csv", index=False, lineterminator="\n")


def write_parts() -> None:
    logits, labels = np.arange(10).reshape(5, 2) + 0.5, np.array([0, 1, 1, 0, 1])
    for name, cuts in [("appended.npy", [2, 4]), ("appended-single.npy", [1])]:
        with (FOLDER / name).open("wb") as file:
            for batch in zip(np.split(logits, cuts), np.split(labels, cuts), strict=True):
                for array in batch:
                    np.save(file, array)
    parts = {
        "val_logits": logits[:2],
        "val_labels": labels[:2],
        "test_logits": logits[2:],
        "test_labels": labels[2:],
    }
    np.savez(FOLDER / "parts.npz", **parts, seed=1)


def write_sheets(table: pd.DataFrame) -> None:
    features = pd.DataFrame(np.arange(ROWS * 8).reshape(ROWS, 8) * 7 % 101 - 50, columns=list("abcdefgh"))
    with_id = table.reset_index(names="id")
    books = {
        "sheets.xlsx": {"Features": features, "Scores": table, "Later": table[:0]},
        "two-sheets.xlsx": {"Test": table[:20], "Validation": table[20:]},
        "outcome-sheet.xlsx": {
            "Truth": with_id[["id", "outcome"]][::-1],
            "Scores": with_id[["id", "probability"]],
        },
        "formulas.xlsx": {"Scores": table.assign(probability="=1/2")[["probability", "outcome"]]},
    }
    for name, sheets in books.items():
        with pd.ExcelWriter(FOLDER / name, engine="openpyxl") as writer:
            for title, sheet in sheets.items():
                sheet.to_excel(writer, sheet_name=title, index=False)
    rows = pd.MultiIndex.from_tuples([("north", 1), ("north", 2), ("south", 3)], names=["region", "case"])
    columns = pd.MultiIndex.from_tuples([("p", "cat"), ("p", "dog"), ("y", "")])
    with pd.ExcelWriter(FOLDER / "merged.xlsx", engine="openpyxl") as writer:
        pd.DataFrame([[0.2, 0.8, 1], [0.6, 0.4, 0], [0.5, 0.5, 1]], rows, columns).to_excel(
            writer, startrow=1
        )
        writer.sheets["Sheet1"]["A1"] = "Model export"
        writer.sheets["Sheet1"].merge_cells("A1:E1")


def write_folders(table: pd.DataFrame) -> None:
    junk = {
        ".DS_Store": b"\0\0\0\1Bud1",
        "README.md": b"# Run\nSimulated scores.\n",
        "model.pkl": b"\x80\x04.",
    }
    halves = {"part-0.csv": table[:20], "part-1.csv": table[20:], "part-2.csv": table[:0]}
    folders = {
        "folder.zip": {name: half.to_csv(index=False).encode() for name, half in halves.items()},
        "workbook.zip": {"scores.xlsx": (FOLDER / "scores.xlsx").read_bytes()},
        "arrays.zip": {name: (FOLDER / name).read_bytes() for name in ["logits.npy", "labels.npy"]},
        "broken.zip": {"a.csv": b"p,y\n0.2,0\n", "b.parquet": (FOLDER / "types.parquet").read_bytes()[:99]},
    }
    for name, files in folders.items():
        with zipfile.ZipFile(FOLDER / name, "w") as archive:
            for path, content in (junk | files).items():
                archive.writestr(zipfile.ZipInfo(f"run/{path}"), content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write_scores(scores())
    write_scores_parquet(scores())
    write_parquet_types()
    write_lists()
    write_arrays()
    write_workbook()
    write_checked_and_periods()
    write_parts()
    write_sheets(scores())
    write_folders(scores())
