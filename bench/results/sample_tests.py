"""Prints a seeded sample of the pairs that `tanto prepare` kept, which leaves out the repeats.

python3 sample_tests.py PAIRS.jsonl.gz SPLIT.changes.arrow COUNT
"""

import gzip
import json
import random
import sys

import pyarrow


def main(pairs: str, changes: str, count: int) -> None:
    kept = set(pyarrow.ipc.open_file(changes).read_all()["id"].to_pylist())
    with gzip.open(pairs) as lines:
        usable = [line for line in lines if json.loads(line)["id"] in kept]
    sys.stdout.buffer.writelines(
        random.Random(1).sample(usable, min(count, len(usable)))
    )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
