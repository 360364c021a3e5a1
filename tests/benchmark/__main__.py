"""Times whole kbcheck processes beside check-jsonschema: `python -m tests.benchmark [--scale]`."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.benchmark import generate

BIN = Path(sys.executable).parent
SCHEMAS = Path(__file__).parents[2] / "schemas"
KBCHECK = [str(BIN / "kbcheck")]
SCHEMA_ONLY = [*KBCHECK, "check", "--select", "schema"]
EVERY_RULE = [*KBCHECK, "check"]


def run(command, root, status=0):
    """Seconds, and the peak memory in MB of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, code, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(code)
    if process.returncode != status:
        sys.exit(f"{command[:4]} exited with {process.returncode} in {root}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def timed(command, root, prepare, status=0):
    prepare(root)
    return run(command, root, status)


def in_turns(repeats, *contenders):
    """Each one's median seconds. They take turns, so that a busy spell slows all of them alike."""
    rounds = [[contender()[0] for contender in contenders] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def chill(root):
    shutil.rmtree(root / ".kbcheck_cache", ignore_errors=True)


def edit_one(root):
    path = root / "data/flops/bottleneck-0.json"
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"name": f"Edited at {time.time_ns()}"}, indent=2)
    )


def stage_one(root):
    edit_one(root)
    git(root, "add", "data/flops/bottleneck-0.json")


def git(root, *arguments):
    subprocess.run(
        ["git", "-c", "user.name=b", "-c", "user.email=b@example.com", "-c", "gc.auto=0", *arguments],
        cwd=root,
        check=True,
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


def side_by_side(scratch, count, repeats):
    print("| Case | kbcheck | Yardstick | Ratio | Target |\n|---|---|---|---|---|")
    for suffix, targets in (("yaml", (0.07, 0.15)), ("json", (0.25, 1.0))):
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
    for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "base")):
        git(root, *arguments)
    theirs, warm, staged, since = in_turns(
        3 * repeats,
        partial(peer, root, "flop", ["data/flops/bottleneck-0.json"]),
        partial(timed, EVERY_RULE, root, edit_one),
        partial(timed, [*EVERY_RULE, "--staged"], root, stage_one),
        partial(timed, [*EVERY_RULE, "--since", "HEAD"], root, stage_one),
    )
    row("One file edited, warm, every rule", warm, theirs, 1.0)
    row("`--staged`, against that warm run", staged, warm, 2.0)
    row("`--since`, against that warm run", since, warm, 2.0)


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
    parser.add_argument("--records", type=int, default=4000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", action="store_true", help="also compare with ten times as many records")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        side_by_side(Path(scratch), options.records, options.repeats)
        if options.scale:
            scaling(Path(scratch), options.records)


if __name__ == "__main__":
    main()
