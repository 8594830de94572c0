#!/usr/bin/env python3
"""Write the one-click samples to public/samples.

Each module in recipes/ makes one sample, named like the module with hyphens for underscores.
It defines `make() -> pandas.DataFrame`, seeds its own random numbers and rounds its own columns.
With the versions in requirements.txt, the result is the committed file.
"""

import argparse
import gzip
import importlib
import pkgutil
from pathlib import Path

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parents[1] / "public" / "samples"
LARGEST_PLAIN_FILE = 2_000_000


def write(key: str) -> Path:
    recipe = importlib.import_module(f"recipes.{key.replace('-', '_')}")
    content: bytes = recipe.make().to_csv(index=False, lineterminator="\n").encode()
    path = SAMPLES / f"{key}.csv"
    if len(content) > LARGEST_PLAIN_FILE:
        path, content = path.with_suffix(".csv.gz"), gzip.compress(content, mtime=0)
    path.write_bytes(content)
    return path


def main() -> None:
    keys = [module.name.replace("_", "-") for module in pkgutil.iter_modules([str(HERE / "recipes")])]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("keys", nargs="*", metavar="KEY", help=f"any of {', '.join(keys)}; all by default")
    wanted = parser.parse_args().keys or keys
    if unknown := sorted(set(wanted) - set(keys)):
        parser.error(f"no recipe for {', '.join(unknown)}")
    for key in wanted:
        path = write(key)
        print(f"{path.name}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
