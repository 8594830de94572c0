#!/usr/bin/env python3
"""Fail if the files that a first report needs, gzipped, are over a budget."""

import argparse
import gzip
import re
import sys
from pathlib import Path

# index.html names the rest. These are fetched by the scripts.
PROGRAMS = ("app.js", "app_bg.wasm", "worker.js", "worker_bg.wasm")


def first_download(site: Path) -> set[Path]:
    index = site / "index.html"
    linked = re.findall(r'(?:src|href)="(?:\./)?(assets/[^"]+)"', index.read_text(encoding="utf-8"))
    (assets,) = (site / "assets").iterdir()
    return {index, *(site / name for name in linked), *(assets / name for name in PROGRAMS)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="the built site")
    parser.add_argument("budget", type=int, help="in bytes")
    arguments = parser.parse_args()
    size = sum(len(gzip.compress(path.read_bytes(), 6)) for path in first_download(arguments.site))
    print(f"The first download is {size:,} bytes gzipped, of a budget of {arguments.budget:,}.")
    if size > arguments.budget:
        sys.exit("That is too large. Move code out of the light worker, or make it smaller.")


if __name__ == "__main__":
    main()
