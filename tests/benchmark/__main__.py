"""Prints one of the tables of docs/performance.md."""

import argparse
import tempfile
from pathlib import Path

from tests.benchmark import growth, peer, sizes
from tests.benchmark.timing import KBCHECK, run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=("peer", "sizes", "growth", "limit"), default="peer")
    parser.add_argument("--records", type=int, default=4000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="the rows whose name has this")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run([*KBCHECK, "check", "--no-cache"], Path(__file__).parents[2])  # writes the bytecode
        scratch = Path(folder)
        match options.table:
            case "peer":
                peer.side_by_side(scratch, options.records, options.repeats, options.only)
            case "sizes":
                sizes.by_size(scratch, options.records, options.only)
            case "growth":
                growth.along_axes(scratch, options.only)
            case "limit":
                growth.at_the_limit(scratch, options.only)


if __name__ == "__main__":
    main()
