"""Times the commands at two sizes along each axis, and `check` on the largest texts that it takes."""

import json
import random
import shlex
import shutil

from tests.benchmark import generate
from tests.benchmark.timing import KBCHECK, chill, commit, git, restore, run

AXES = []
PART = generate.accelerator_id(0)
ONE_FILE = '[types.part]\nfiles = "parts.json"\nrecords = "."\nid-field = "id"\nunits.power = "W"\nrefs.successor = "part"\n'
LIMIT = 2 * 2**20 - 1000


def axis(size, *commands):
    """Marks a function that builds a knowledge base. Each command is timed cold, and its edits are undone."""
    return lambda build: AXES.append((build.__name__.replace("_", " "), build, size, commands))


def put(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text, encoding="utf-8")


def record(root, kind, name, **fields):
    common = {"id": name, "type": kind, "name": name, "status": "draft", "confidence": 0.5}
    own = {"vendor": "amd"} if kind == "accelerator" else {"class": "custom_kernel", "bound_by": "memory"}
    value = common | own | {"updated": "2026-01-15", "sources": []} | fields
    put(root, f"data/{kind}s/{name}.json", json.dumps(value, indent=2))


def part(root, number, bandwidth=3350, **fields):
    name = generate.accelerator_id(number)
    record(root, "accelerator", name, vram_gb=80 + number, memory_bandwidth_gbps=bandwidth, **fields)


def slip(number):
    return f"So {number + 2} x 3 = {4 * number + 20} GB in all."


def copy(number, name=PART):
    return f"In run {number}, [[{name}]] has 3,350 GB/s of memory bandwidth."


def table(rows, columns):
    """Its last column is the product of the first two."""
    rng, lines = (
        random.Random(1),
        [["Run", *(f"m{n}" for n in range(columns)), "Rate"], ["---"] * (columns + 2)],
    )
    for row in range(rows):
        cells = [rng.randint(101, 999) for _ in range(columns)]
        lines.append([f"r{row}", *cells, cells[0] * cells[1]])
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


@axis(
    400,
    "check --statistics",
    "check --since HEAD --format markdown",
    "claims",
    f"quotes {PART}",
    "fix-figures",
    f"refs {PART} --transitive",
    "graph --format json",
    f"rename {PART} amd-instinct-renamed",
    "baseline",
    "new flop fresh",
)
def records(root, size):
    generate.write(root, size)
    commit(root)
    part(root, 0)


@axis(400, "check PATHS")
def paths_on_the_command_line(root, size):
    for number in range(size):
        record(root, "flop", f"f{number}")
    commit(root)


@axis(
    490,
    "check",
    "check --format sarif",
    "check --format markdown",
    "baseline",
    "waive docs/a.md:1 --reason kept",
)
def findings(root, size):
    part(root, 0)
    put(root, "docs/a.md", "\n\n".join(map(slip, range(size))))
    commit(root)


@axis(100, "check --since HEAD", "baseline --prune")
def moved_documents_in_the_baseline(root, size):
    part(root, 0)
    for number in range(size):
        put(root, f"docs/old/{number}.md", "\n\n".join(slip(10 * number + n) for n in range(10)))
    run([*KBCHECK, "baseline"], root)
    commit(root)
    git(root, "mv", "docs/old", "docs/new")


@axis(200, "check", "fix-refs", "refs gfx942", "graph --format json")
def records_that_share_a_codename(root, size):
    for number in range(size):
        part(root, number, architecture="CDNA3 (gfx942)")
        record(root, "flop", f"f{number}", affected_by_hardware=["gfx942"])
    commit(root)


@axis(200, "check", "fix-refs")
def uses_of_an_ambiguous_name(root, size):
    for number in range(size):
        record(root, "accelerator", f"amd-a100-v{number}")
        record(root, "flop", f"f{number}", affected_by_hardware=["a100"])
    commit(root)


@axis(400, f"rename {PART} amd-instinct-renamed")
def edits_in_one_file(root, size):
    part(root, 0)
    record(root, "flop", "f", notes=" ".join(map(copy, range(size))))
    commit(root)


@axis(500, "check", "claims")
def rows_of_a_table(root, size):
    part(root, 0)
    put(root, "docs/a.md", table(size, 6))
    commit(root)


@axis(20, "check")
def columns_of_a_table(root, size):
    part(root, 0)
    put(root, "docs/a.md", table(20, size))
    commit(root)


@axis(10, "check")
def columns_of_a_table_about_records(root, size):
    text = table(20, size)
    for number in range(20):
        part(root, number)
        text = text.replace(f"| r{number} |", f"| [[{generate.accelerator_id(number)}]] |")
    put(root, "docs/a.md", text)
    commit(root)


@axis(300, "check --tracked", f"quotes {PART}", "fix-figures")
def quotes_of_one_field(root, size):
    part(root, 0)
    put(root, "docs/a.md", "\n\n".join(map(copy, range(size))))
    commit(root)
    part(root, 0, 3000)


@axis(100, "check --since HEAD --format markdown", "fix-figures")
def changed_fields_with_a_table_row_each(root, size):
    lines = ["| Part | Bandwidth (GB/s) |", "|---|---|"]
    for number in range(size):
        part(root, number, 3350 + number)
        lines.append(f"| [[{generate.accelerator_id(number)}]] | {3350 + number} |")
    put(root, "docs/a.md", "\n".join(lines))
    commit(root)
    for number in range(size):
        part(root, number, 9000 + number)


@axis(400, "check", "fix-refs")
def dangling_references(root, size):
    generate.write(root, size, dangling=0.1)
    commit(root)


@axis(2000, "check", "check --since HEAD --format markdown", "check --tracked", "rename part-7 other")
def records_in_one_file(root, size):
    put(root, "kbcheck.toml", ONE_FILE)
    parts = [{"id": f"part-{n}", "power": 300 + n, "successor": f"part-{n // 2}"} for n in range(size)]
    put(root, "parts.json", json.dumps(parts, indent=2))
    commit(root)
    parts[7]["power"] = 1
    put(root, "parts.json", json.dumps(parts, indent=2))


@axis(200, "check", "check --since HEAD --format markdown", "refresh", "report")
def rows_of_a_view(root, size):
    for number in range(size):
        part(root, number)
    put(
        root,
        "docs/a.md",
        '<!-- kbcheck: rows = all("accelerator"); [Part] = record; [Memory] = vram_gb -->\n\n| Part | Memory |\n|---|---|\n',
    )
    run([*KBCHECK, "refresh"], root)
    commit(root)
    part(root, 0, 3000)
    record(root, "accelerator", "acme-q1x", vram_gb=1)


@axis(200, "check", "check --since HEAD --format markdown", "report")
def figures_printed_in_one_source(root, size):
    record(root, "source", "sheet")
    rows = "".join(f"| Q{number} | {80 + number} GB |\n" for number in range(size))
    put(root, "data/sources/sheet.json.txt", f"| Part | Memory |\n|---|---|\n{rows}")
    for number in range(size):
        part(root, number, sources=["sheet"])
        working = f'vram_gb = printed([[sheet]], "Q{number}", "Memory")\n'
        put(root, f"data/accelerators/{generate.accelerator_id(number)}.json.work", working)
    commit(root)
    put(root, "data/sources/sheet.json.txt", f"| Part | Memory |\n|---|---|\n{rows}\nRevised.\n")


def _timed(command, root):
    paths = [str(path.relative_to(root)) for path in root.glob("data/*/*")]
    arguments = [each for word in shlex.split(command) for each in (paths if word == "PATHS" else [word])]
    chill(root)
    seconds, _ = run([*KBCHECK, *arguments], root, (0, 1))
    restore(root)
    return seconds


def along_axes(scratch, only=""):
    print("\n| Axis | Command | Size | Time | At ten times the size | Ratio |\n|---|---|---|---|---|---|")
    for name, build, size, commands in (item for item in AXES if only in item[0]):
        roots = [scratch / f"{name} {size * factor}" for factor in (1, 10)]
        for root, factor in zip(roots, (1, 10), strict=True):
            build(root, size * factor)
            git(root, "add", ".")
        for command in commands:
            small, large = (_timed(command, root) for root in roots)
            print(
                f"| {name} | `{command}` | {size:,} | {small:.1f} s | {large:.1f} s | {large / small:.1f} |",
                flush=True,
            )
        for root in roots:
            shutil.rmtree(root)


def _filled(piece, gap):
    """Pieces that all differ, up to the limit. A record's JSON spends two bytes on a line break."""
    pieces, size = [], 0
    while (size := size + len(text := piece(len(pieces)) + gap) + text.count("\n")) < LIMIT:
        pieces.append(text)
    return "".join(pieces)


TEXTS = {
    "The benchmark's prose": lambda: _filled(
        lambda n: " ".join(generate.sentences(random.Random(n))), "\n\n"
    ),
    "Wrong equations": lambda: _filled(slip, " "),
    "Wrong copies of a field": lambda: _filled(copy, " "),
    "Dangling links": lambda: _filled(lambda n: f"See [[gone-{n}]].", " "),
    "One sentence of figures": lambda: _filled(lambda n: f"{n} GB vs {n + 7} GB, or 3x,", " "),
    "Numbers alone": lambda: _filled(str, " "),
    "One table": lambda: table(LIMIT // 58, 6),
}


def at_the_limit(scratch, only=""):
    print("\n| 2 MiB of | In a document | In a field |\n|---|---|---|")
    for name, make in (item for item in TEXTS.items() if only in item[0]):
        text, roots = make(), [scratch / f"{name} {kind}" for kind in ("document", "field")]
        put(roots[0], "docs/a.md", text)
        record(roots[1], "flop", "f", notes=text)
        for root in roots:
            part(root, 0, 3000)
        times = [run([*KBCHECK, "check", "--no-cache"], root, (0, 1))[0] for root in roots]
        print(f"| {name} | {times[0]:.1f} s | {times[1]:.1f} s |", flush=True)
