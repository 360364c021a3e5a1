"""Scores the prose reader on labelled sentences. Every label was made by a model."""

import hashlib
import json
import re
from collections import Counter
from pathlib import Path

from tests.evaluation.spoiling import results_that_hold
from tests.support import verdicts

FOLDER = Path(__file__).parent
SETS = ("practice", "held-out", "development", "unseen", "traps")
# Each right claim is spoiled by one of these in turn.
SPOILERS = (1.37, 0.6, 2, 10, 1.25, 0.75, 8, 1.6)
_NUMBER = re.compile(r"[0-9][0-9,]*(?:\.[0-9]+)?")


def read(name):
    return [json.loads(line) for line in (FOLDER / name).read_text(encoding="utf-8").splitlines()]


def _is_held_out(row):
    return int(hashlib.sha256(row["text"].encode()).hexdigest(), 16) % 3 == 0


def load(name):
    if name not in ("practice", "held-out"):
        return read(f"{name}.jsonl")
    return [row for row in read("claims.jsonl") if _is_held_out(row) == (name == "held-out")]


def result_span(row):
    """Where the stated result's digits are: as labelled, or else as the reader found them."""
    text = row["text"]
    if row.get("result"):
        start = text.rindex(row["result"])
        return start, start + len(row["result"])
    held = results_that_hold(text)
    return held[-1].digits if held else None


def spoil(text, span, factor):
    written = text[slice(*span)]
    if not _NUMBER.fullmatch(written):
        return text[: span[0]] + "5.5x" + text[span[1] :]
    places, value = len(written.partition(".")[2]), float(written.replace(",", ""))
    step = 10**-places
    changed = value * factor if abs(value * factor - value) >= 2 * step else value + 2 * step
    return text[: span[0]] + f"{changed:{',' * (',' in written)}.{places}f}" + text[span[1] :]


def score(rows, show=lambda problem, text: None):
    tally = Counter()
    for number, row in enumerate(rows):
        found = verdicts(row["text"])
        if row["label"] == "fails":
            tally.update({"wrong": 1, "wrong and caught": "fails" in found})
        else:
            tally.update({"right or claim-free": 1, "false alarms": "fails" in found})
        if ("fails" in found) != (row["label"] == "fails"):
            show("false alarm" if "fails" in found else "missed", row["text"])
        if row["label"] == "holds":
            span = result_span(row)
            spoiled = spoil(row["text"], span, SPOILERS[number % len(SPOILERS)]) if span else row["text"]
            is_caught = "fails" not in found and "fails" in verdicts(spoiled)
            tally.update({"right": 1, "confirmed": "holds" in found, "spoiled and caught": is_caught})
            if not is_caught:
                show("slips by", spoiled)
    return tally
