"""Runs yaml/yaml-test-suite through the reader: `python -m tests.yaml_suite CASES.jsonl`.

Each line holds a case's `id`, `yaml`, `error` and `json`. The suite is not part of this project.
"""

import json
import sys
from collections import defaultdict
from decimal import Decimal

from validator.syntax import yaml_reader
from validator.syntax.errors import ReadError

NO_RECORD = ("several", "core tag", "key is a", "is empty", "duplicate")


def attempt(read, text):
    try:
        return read(text)[0]
    except ReadError as error:
        return error


def outcome(case):
    value, authority = (
        attempt(read, case["yaml"]) for read in (yaml_reader.read, yaml_reader.read_with_authority)
    )
    if isinstance(value, ReadError):
        if case["error"]:
            return "invalid, refused"
        return (
            "valid, but no record" if any(words in value.message for words in NO_RECORD) else "valid, refused"
        )
    if not isinstance(authority, ReadError) and authority != value:
        return "THE PARSERS DIFFER"
    if case["error"]:
        return "invalid, accepted"
    if case["json"] is None:
        return "valid, read, with no JSON to compare"
    expected = json.JSONDecoder(parse_float=Decimal).raw_decode(case["json"].strip())[0]
    return "valid, read right" if value == expected else "MISREAD"


if __name__ == "__main__":
    groups = defaultdict(list)
    with open(sys.argv[1], encoding="utf-8") as cases:
        for case in map(json.loads, cases):
            groups[outcome(case)].append(case["id"])
    for name, ids in sorted(groups.items()):
        print(f"{len(ids):4} {name}", *(ids if len(ids) < 30 else ()))
    sys.exit(any(name.isupper() for name in groups))
