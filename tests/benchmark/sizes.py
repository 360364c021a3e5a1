"""Times each command, the API and the editor on a small, a large and a very large knowledge base."""

import statistics
import sys
import time

from tests.benchmark import generate, peer
from tests.benchmark.timing import KBCHECK, adopt, chill, restore, run
from tests.editor import in_editor

PART = generate.accelerator_id(1)
# Each runs with the cache that `check` leaves, after a field of `PART` has changed.
COMMANDS = (
    "check --no-cache",
    "check --no-cache --since HEAD --format markdown",
    "check --tracked",
    "fix-figures",
    "fix-refs",
    "refresh",
    f"work {PART}",
    f"claims {PART}",
    f"quotes {PART}",
    f"refs {PART} --transitive",
    f"calc [[{PART}]].tdp_w",
    'query all("accelerator")[vendor=="amd"] --show tdp_w',
    "graph --format json",
    f"rename {PART} amd-instinct-renamed",
    "new flop fresh",
    "baseline",
    "report --since HEAD",
)
API = "from validator import api; api.check('.')"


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


def _after_an_edit(command, root):
    restore(root)
    peer.edit_figure(root)
    return run(command, root, (0, 1))


def _row(name, cells):
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def by_size(scratch, count, only):
    sizes = (count // 100, count, 10 * count)
    roots = [scratch / str(size) for size in sizes]
    for root, size in zip(roots, sizes, strict=True):
        generate.write(root, size)
        adopt(root)
        chill(root)
        run([*KBCHECK, "check"], root)
    _row("Command", [*(f"{size:,} records" for size in sizes), "Peak memory"])
    print("|---|---|---|---|---|")
    commands = {command: [*KBCHECK, *command.split()] for command in COMMANDS}
    commands["api.check"] = [sys.executable, "-c", API]
    for name, command in commands.items():
        if only in name:
            runs = [_after_an_edit(command, root) for root in roots]
            _row(f"`{name}`", [*(f"{seconds:.1f} s" for seconds, _ in runs), f"{runs[-1][1]:.0f} MB"])
    if only in "editor":
        for root in roots:
            restore(root)
        medians = [in_editor(root, keystrokes) for root in roots]
        for case in medians[0]:
            _row(f"In the editor: {case}", [*(f"{1000 * each[case]:.0f} ms" for each in medians), ""])
