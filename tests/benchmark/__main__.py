"""Prints one of the tables of docs/performance.md."""

import argparse
import json
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.benchmark import generate, growth
from tests.benchmark.timing import BIN, KBCHECK, chill, commit, git, run
from tests.editor import in_editor

SCHEMAS = Path(__file__).parents[2] / "schemas"
SCHEMA_ONLY = [*KBCHECK, "check", "--select", "schema"]
EVERY_RULE = [*KBCHECK, "check"]


def timed(command, root, prepare, status=0):
    prepare(root)
    return run(command, root, (status,))


def in_turns(repeats, *contenders):
    """Each one's median seconds. They take turns, so that a busy spell slows all of them alike."""
    rounds = [[contender()[0] for contender in contenders] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def edit_one(root):
    path = root / "data/flops/bottleneck-0.json"
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"name": f"Edited at {time.time_ns()}"}, indent=2)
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
    return run([str(BIN / "check-jsonschema"), "--schemafile", "../peer.json", *files], root)


def peer_on_all(root):
    runs = [
        peer(root, kind, [str(path.relative_to(root)) for path in (root / "data" / f"{kind}s").iterdir()])
        for kind in ("accelerator", "flop")
    ]
    return sum(seconds for seconds, _ in runs), max(memory for _, memory in runs)


def row(case, ours, theirs, target):
    verdict = "met" if ours / theirs <= target else "MISSED"
    print(
        f"| {case} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} | {target} ({verdict}) |", flush=True
    )


def with_debt(root):
    """A baseline of a thousand dangling references, all committed."""
    for path in sorted((root / "data/flops").glob("*.json"))[1:1001]:
        path.write_text(path.read_text().replace('"sources": [', '"sources": ["gone",'))
    run([*KBCHECK, "baseline"], root)
    commit(root)


def edit_three(root):
    """Two texts, and a figure."""
    git(root, "checkout", "-q", ".")
    edit_one(root)
    for name, change in (
        ("flops/bottleneck-1001", lambda record: {"notes": record["notes"] + " It is 3 x 4 = 12."}),
        (f"accelerators/{generate.accelerator_id(1)}", lambda record: {"tdp_w": record["tdp_w"] + 1}),
    ):
        record = json.loads((path := root / f"data/{name}.json").read_text())
        path.write_text(json.dumps(record | change(record), indent=2))


def edit_notes(root):
    path = root / "data/flops/bottleneck-0.json"
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"notes": f"Run {time.time_ns()}: 3 x 4 = 12."}, indent=2)
    )


def side_by_side(scratch, count, repeats):
    print("| Case | kbcheck | Yardstick | Ratio | Target |\n|---|---|---|---|---|")
    for suffix, targets in (("yaml", (0.03, 0.25)), ("json", (0.21, 2.0))):
        root = scratch / suffix
        generate.write(root, count, suffix)
        theirs, schema_only, every_rule = in_turns(
            repeats,
            partial(peer_on_all, root),
            partial(timed, SCHEMA_ONLY, root, chill),
            partial(timed, EVERY_RULE, root, chill),
        )
        row(f"{suffix.upper()}, cold, `--select schema`", schema_only, theirs, targets[0])
        row(f"{suffix.upper()}, cold, every rule", every_rule, theirs, targets[1])
    generate.write(worked := scratch / "worked", count)
    generate.add_working(worked)
    theirs, ours = in_turns(repeats, partial(peer_on_all, root), partial(timed, EVERY_RULE, worked, chill))
    row("The same, with working on every tenth record", ours, theirs, 2.0)
    with_debt(root)
    since = partial(timed, [*EVERY_RULE, "--since", "HEAD", "--no-cache"], root, edit_three)
    theirs, ours = in_turns(repeats, partial(peer_on_all, root), since)
    row("JSON, `--since`, three files changed, no cache, with a baseline", ours, theirs, 1.0)
    git(root, "checkout", "-q", ".")
    theirs, ours = in_turns(
        3 * repeats,
        partial(peer, root, "flop", ["data/flops/bottleneck-0.json"]),
        partial(timed, [*EVERY_RULE, "--tracked"], root, edit_notes),
    )
    row("`--tracked` after one edit, warm, with a baseline, against the peer on one file", ours, theirs, 1.2)
    print("\n| Edit in the editor | Diagnostics after |\n|---|---|")
    for case, seconds in in_editor(root, keystrokes).items():
        print(f"| {case} | {1000 * seconds:.0f} ms |")


async def keystrokes(editor):
    """The median time from an edit to its diagnostics, with three files open."""
    flop, part = "data/flops/bottleneck-0.json", f"data/accelerators/{generate.accelerator_id(0)}.json"
    cases = {
        "A record's notes": (flop, '"notes": "', "So 2 x 4 = 1{}. "),
        "A reference, half typed": (flop, '"amd-instinct-', "{}"),
        "A record's name": (part, '"name": "', "{} "),
        "A figure": (part, '"vram_gb": ', "1{}"),
        "A document with a table": ("docs/parts-0.md", "# Parts", " {}"),
    }
    texts, medians = {path: (editor.root / path).read_text() for path, _, _ in cases.values()}, {}
    for path, text in texts.items():
        editor.type(path, text)
    for case, (path, after, typed) in cases.items():
        times = []
        for number in range(15):
            await editor.settle()
            start = time.perf_counter()
            editor.type(path, texts[path].replace(after, after + typed.format(number), 1))
            await editor.settle()
            times.append(time.perf_counter() - start)
        editor.type(path, texts[path])
        medians[case] = statistics.median(times)
    return medians


def unexpand(root, files):
    for path in sorted((root / "data/flops").iterdir())[:files]:
        path.write_text(path.read_text().replace('"amd-instinct-', '"'))
    chill(root)


def scaling(scratch, count):
    print(
        f"\n| Case, cold | {count:,} records | {10 * count:,} records | Ratio | Peak memory |\n|---|---|---|---|---|"
    )
    cases = (
        ("`check`", 0.0, EVERY_RULE, chill, 0),
        ("`check`, a tenth of references dangling", 0.1, EVERY_RULE, chill, 1),
        ("`fix-refs` over 1,000 files", 0.0, [*KBCHECK, "fix-refs"], lambda root: unexpand(root, 1000), 0),
    )
    for name, dangling, command, prepare, status in cases:
        results = []
        for size in (count, 10 * count):
            if not (root := scratch / f"scale-{size}-{dangling}").exists():
                generate.write(root, size, dangling=dangling)
            runs = sorted(timed(command, root, prepare, status) for _ in range(3 if size == count else 1))
            results.append(runs[len(runs) // 2])
        (small, _), (large, memory) = results
        print(
            f"| {name} | {small:.1f} s | {large:.1f} s | {large / small:.1f} | {memory:.0f} MB |", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=("peer", "scale", "growth", "limit"), default="peer")
    parser.add_argument("--records", type=int, default=4000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="the rows of `growth` or `limit` whose name has this")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run([*KBCHECK, "check", "--no-cache"], SCHEMAS.parent)  # writes the bytecode
        scratch = Path(folder)
        match options.table:
            case "peer":
                side_by_side(scratch, options.records, options.repeats)
            case "scale":
                scaling(scratch, options.records)
            case "growth":
                growth.along_axes(scratch, options.only)
            case "limit":
                growth.at_the_limit(scratch, options.only)


if __name__ == "__main__":
    main()
