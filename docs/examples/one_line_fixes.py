"""Samples one-line fixes to evaluate on, from what `tanto mine --lines` wrote.

    python3 one_line_fixes.py javascript 2000 PAIRS.jsonl.gz... > sample.jsonl

The language may also be typescript, which includes TSX. A fix replaces exactly one line by one line.
A commit gives at most two, and the repositories take turns, so that none dominates.
"""

import collections
import gzip
import hashlib
import json
import re
import sys

NOT_CODE = re.compile(
    r"\.d\.[cm]?ts$|(^|/)(locales?|langs?|i18n|translations|_*fixtures?_*|_*snapshots_*)/"
)


def replaces_one_line(buggy: str, fixed: str) -> bool:
    old, new = buggy.split("\n"), fixed.split("\n")
    return len(old) == len(new) and sum(a != b for a, b in zip(old, new)) == 1


def is_wanted(pair: dict[str, str], language: str) -> bool:
    return (
        (pair["language"] == "javascript") == (language == "javascript")
        and not NOT_CODE.search(pair["path"])
        and replaces_one_line(pair["buggy"], pair["fixed"])
    )


def main(language: str, count: int, files: list[str]) -> None:
    fixes = []
    for file in files:
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            for line in lines:
                pair = json.loads(line)
                if is_wanted(pair, language):
                    # Sorting by a hash shuffles in the same way everywhere.
                    key = hashlib.sha256(pair["id"].encode()).digest()
                    fixes.append((key, pair["repo"], pair["commit"], line))

    of_commit: collections.Counter[str] = collections.Counter()
    of_repo: collections.Counter[str] = collections.Counter()
    turns = []
    for key, repo, commit, line in sorted(fixes):
        of_commit[commit] += 1
        if of_commit[commit] <= 2:
            of_repo[repo] += 1
            turns.append((of_repo[repo], key, line))
    sys.stdout.buffer.writelines(line.encode() for _, _, line in sorted(turns)[:count])


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
