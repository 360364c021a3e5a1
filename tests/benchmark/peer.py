"""Times kbcheck beside check-jsonschema, which checks the schemas alone."""

import json
import statistics
import time
from functools import partial
from pathlib import Path

from tests.benchmark import generate
from tests.benchmark.timing import BIN, KBCHECK, adopt, restore, run

SCHEMAS = Path(__file__).parents[2] / "schemas"
PART, BOTTLENECK = f"accelerators/{generate.accelerator_id(1)}", "flops/bottleneck-0"
# As the Action runs it.
GATE = (
    "check --no-cache --since HEAD --fail-on-loosening --fail-on-waiver "
    "--format github --format markdown:../summary.md"
)


def flattened(schema, shared):
    """With shared definitions inlined and no descriptions, as the peer is several times faster so."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return flattened(shared[schema["$ref"].rpartition("/")[2]], shared)
    return {key: flattened(value, shared) for key, value in schema.items() if key != "description"}


def peer(root, kind, files):
    """The peer takes one schema a run."""
    shared, schema = (json.loads((SCHEMAS / f"{name}.schema.json").read_text()) for name in ("common", kind))
    (root.parent / "peer.json").write_text(json.dumps(flattened(schema, shared["$defs"])))
    return run([str(BIN / "check-jsonschema"), "--schemafile", "../peer.json", *files], root)[0]


def peer_on_all(root):
    seconds = 0
    for kind in ("accelerator", "flop"):
        paths = (path for path in root.glob(f"data/{kind}s/*") if path.suffix != ".work")
        seconds += peer(root, kind, [str(path.relative_to(root)) for path in paths])
    return seconds


def peer_on_one(root):
    return peer(root, "flop", [f"data/{BOTTLENECK}.json"])


def edit(root, name, /, to=None, **fields):
    record = json.loads((root / f"data/{name}.json").read_text())
    (root / f"data/{to or name}.json").write_text(json.dumps(record | fields, indent=2))


def no_edit(root):
    pass


def edit_text(root):
    edit(root, BOTTLENECK, notes=f"Draft {time.time_ns()} is shorter.")


def edit_figure(root):
    edit(root, PART, tdp_w=200 + time.time_ns() % 997)


def edit_both(root):
    edit_text(root)
    edit_figure(root)


def add_record(root):
    edit(root, PART, to="accelerators/acme-q1x", id="acme-q1x", name="Acme Q1X")


# The case, its knowledge base, the edit, the command and the yardstick.
CASES = (
    ("A pull request that changes a figure, no cache", "json", edit_both, GATE, peer_on_all),
    ("A pull request that adds a record, no cache", "json", add_record, GATE, peer_on_all),
    ("The hook after an edit to text *", "json", edit_text, "check --tracked", peer_on_one),
    ("The hook after an edit to a figure *", "json", edit_figure, "check --tracked", peer_on_one),
    ("Schemas alone, no cache", "json", no_edit, "check --no-cache --select schema", peer_on_all),
    ("Every rule, no cache", "json", no_edit, "check --no-cache", peer_on_all),
    ("The same, with working on every record", "worked", no_edit, "check --no-cache", peer_on_all),
    ("The same, in YAML with no working", "yaml", no_edit, "check --no-cache", peer_on_all),
    ("`check --statistics` again, with working", "worked", no_edit, "check --statistics", peer_on_all),
    ("`claims` again, with working", "worked", no_edit, "claims", peer_on_all),
    ("`report` again, with working", "worked", no_edit, "report", peer_on_all),
)


def build(root, count):
    generate.write(root, count, "yaml" if root.name == "yaml" else "json")
    if root.name == "worked":
        generate.add_working(root)
    adopt(root)


def after_edit(root, change, command):
    restore(root)
    change(root)
    return run([*KBCHECK, *command.split()], root, (0, 1))[0]


def side_by_side(scratch, count, repeats, only):
    print("| Case | kbcheck | check-jsonschema | Ratio |\n|---|---|---|---|")
    for case, base, change, command, yardstick in CASES:
        if only not in case:
            continue
        if not (root := scratch / base).exists():
            build(root, count)
        ours = partial(after_edit, root, change, command)
        ours()  # fills the cache, for the cases that have one
        # They take turns, so that a busy spell slows both alike.
        rounds = [(ours(), yardstick(root)) for _ in range(repeats)]
        own, other = map(statistics.median, zip(*rounds, strict=True))
        print(f"| {case} | {own:.2f} s | {other:.2f} s | {own / other:.2f} |", flush=True)
