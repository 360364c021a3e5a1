"""The cache and the workers make a run faster, never different."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.benchmark import generate
from tests.support import IS_WINDOWS, KBCHECK, make_fifo, make_link, terminals
from validator.engine.analyse import Analyser

SCRIPT = "from validator import api; print(api.check('.', jobs=2, cache=False).records)"

WITH_START_METHOD = (
    "import multiprocessing as m, sys, validator.cli as c; m.set_start_method(sys.argv.pop(1)); c.main()"
)
AT_ONCE = "from validator.cli import main, output; output._QUIET_SECONDS = 0; main()"


@pytest.fixture
def varied(kb):
    generate.write(kb.root, 40, dangling=0.2)
    kb.flop_yaml(
        "affected_by_hardware: [mi300x, gfx942]\nnotes: So 2 x 4 = 10, [[gone]]. The MI300X has a 1 kW TDP.\nx: 1.50\n"
    )
    kb.flop("claims", claims=[{"expr": "[[fabric]].link_count", "equals": 8}], confidence=1.5)
    kb.write("data/flops/broken.json", "{")
    kb.write("docs/a.md", "[[gone]] and 3 x 3 = 10")
    return kb


def check(kb, *options):
    return kb.run("check", "--format", "json", *options)


def shards(kb):
    return list((kb.root / ".kbcheck_cache").glob("*/*"))


@pytest.fixture
def analysed(monkeypatch):
    paths, original = [], Analyser.open
    monkeypatch.setattr(
        Analyser, "open", lambda self, path, *rest: paths.append(path) or original(self, path, *rest)
    )
    return paths


def test_cold_equals_warm_and_only_an_edit_is_reread(varied, analysed):
    uncached = check(varied, "--no-cache")
    assert not (varied.root / ".kbcheck_cache").exists()
    assert check(varied) == uncached
    analysed.clear()
    assert (check(varied), analysed) == (uncached, [])
    varied.flop("claims")
    assert (check(varied) != uncached, analysed) == (True, ["data/flops/claims.json"])


def test_git_runs_reuse_the_cache_which_ignores_itself(repo, analysed):
    check(repo)
    analysed.clear()
    assert (check(repo, "--staged").status, check(repo, "--since", "HEAD").status, analysed) == (0, 0, [])
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("method", ["spawn"] if IS_WINDOWS else ["fork", "spawn"])
@pytest.mark.parametrize("options", [[], ["--staged"]])
def test_serial_equals_parallel(varied, method, options):
    if options:
        varied.git("init", "-q")
        varied.git("add", ".")
    parallel = varied.spawn(
        method,
        "check",
        "--format",
        "json",
        "--no-cache",
        "-j3",
        *options,
        command=[sys.executable, "-c", WITH_START_METHOD],
    )
    assert parallel == check(varied, "--no-cache", "-j1", *options)


def test_an_edit_that_keeps_size_and_time(kb):
    file = kb.flop("decode", notes="So 2 x 4 = 8.")
    assert kb.rules() == []
    status = file.stat()
    kb.edit("data/flops/decode.json", "= 8", "= 9")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert kb.rules() == ["claim-equation"]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("schemas/interconnect.schema.json", {"required": ["x"]}),
        ("kbcheck.toml", 'types.interconnect.refs.kind = "source"'),
    ],
)
def test_schemas_and_configuration_are_part_of_the_key(kb, path, content):
    assert kb.findings() == []
    kb.write(path, content)
    assert kb.only()["record"] == "interconnect/fabric"


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"claim-equation", b"claim-comparison")),
        lambda path: (path.unlink(), make_fifo(path)),
        lambda path: (path.unlink(), path.mkdir()),
    ],
    ids=["cut", "forged", "fifo", "folder"],
)
def test_a_damaged_cache_changes_nothing(varied, damage):
    expected = check(varied)
    for path in shards(varied):
        damage(path)
    assert check(varied) == check(varied) == expected


def test_a_committed_cache_is_not_trusted(varied, tmp_path, analysed):
    check(varied)
    shutil.copytree(varied.root, tmp_path / "clone")
    count = len(analysed)
    check(varied, "--root", tmp_path / "clone")
    assert len(analysed) == 2 * count


@pytest.mark.parametrize(
    "block",
    [lambda path, outside: make_link(path, outside), lambda path, _: path.write_text("")],
    ids=["link", "file"],
)
def test_a_cache_that_cannot_be_written(varied, tmp_path, block):
    (tmp_path / "outside").mkdir()
    block(varied.root / ".kbcheck_cache", tmp_path / "outside")
    assert check(varied) == check(varied, "--no-cache")
    assert list((tmp_path / "outside").iterdir()) == []


def test_concurrent_runs(varied):
    runs = [
        subprocess.Popen([*KBCHECK, "check", "--format", "json"], cwd=varied.root, stdout=subprocess.PIPE)
        for _ in range(3)
    ]
    assert (
        {run.communicate()[0].decode() for run in runs}
        == {check(varied).out}
        == {check(varied, "--no-cache").out}
    )


def test_unselected_rules_load_no_heavy_library(kb):
    modules = kb.spawn(
        "check", "--select", "schema", command=[sys.executable, "-X", "importtime", "-m", "validator"]
    ).err
    assert [
        name
        for name in ("networkx", "rich", "rapidfuzz", "ruamel.yaml.main", "validator.calc")
        if f" {name}\n" in modules
    ] == []


def test_progress_is_shown_on_a_terminal_only(varied):
    assert b"Checking" in terminals().run(
        f'{sys.executable} -c "{AT_ONCE}" check --no-cache',
        cwd=varied.root,
        env=os.environ | {"TERM": "xterm"},
    )
    assert varied.spawn("check", command=[sys.executable, "-c", AT_ONCE]).err == ""


def test_numbers_are_read_once_whatever_else_changes(varied, monkeypatch):
    varied.write("schemas/flop.schema.json", {"description": "One."})
    check(varied)
    monkeypatch.setattr(Analyser, "numbers", lambda *_: pytest.fail("the numbers were read again"))
    varied.write("schemas/flop.schema.json", {"description": "Two."})
    statuses = [
        check(varied, *options).status for options in ((), ("--ignore", "ref-link"), ("docs/a.md",), ())
    ]
    assert statuses == [1] * 4


@pytest.mark.parametrize(
    "command",
    [
        [*KBCHECK, "check", "-j2"],
        ["kbcheck", "check", "-j2"],
        [
            sys.executable,
            "-c",
            SCRIPT,
        ],
    ],
)
def test_no_file_of_the_checkout_is_run(kb, command):
    for name in ("selectors", "click", "decimal", "signal", "jsonschema_rs"):
        kb.write(f"{name}.py", "open('RAN', 'w')")
    assert (kb.spawn(command=command).status, (kb.root / "RAN").exists()) == (0, False)


def test_a_script_needs_no_main_guard(kb):
    script = kb.write("../script.py", "import multiprocessing as m; m.set_start_method('spawn'); " + SCRIPT)
    assert kb.spawn(command=[sys.executable, script]) == (0, "5\n", "")


def test_workers_end_with_their_parent(kb):
    stall = "import time; from validator.workspace import store; from validator.cli import main; "
    stall += "store.do_job = lambda *_: (print('busy', flush=True), time.sleep(600)); main()"
    with subprocess.Popen(
        [sys.executable, "-c", stall, "check", "-j2"], cwd=kb.root, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline()
        process.kill()
        process.communicate(timeout=60)  # the pipe stays open for as long as a worker lives


@pytest.mark.parametrize("command", [("claims",), ("check", "--statistics")])
def test_what_is_remembered_of_figures_follows_every_file_that_they_rest_on(kb, command):
    kb.write("docs/node.md", "A node of 8 devices holds 1,536 GB.\n")
    kb.write(
        "docs/node.md.work",
        '"of {count} devices holds {total}"\ncount assumed\ntotal = count * [[amd-instinct-mi300x]].vram_gb\n',
    )
    kb.write("docs/rack.md", "A rack holds 6,144 GB.\n")
    kb.write("docs/rack.md.work", '"holds {total}"\ntotal = 4 * [[docs/node.md]].total\n')
    kb.link("mesh", claims=[{"expr": "2 * [[fabric]].pair", "equals": "256 GB/s"}])
    edits = [
        lambda: kb.edit("docs/node.md", "1,536", "1,356"),
        lambda: kb.edit("docs/node.md", "1,356", "1,536"),
        lambda: kb.edit("data/accelerators/amd-instinct-mi300x.json", "192", "256"),
        lambda: kb.link("fabric", bandwidth_gbps=64, claims=[{"name": "pair", "expr": "2 * bandwidth_gbps"}]),
        lambda: kb.edit("data/accelerators/amd-instinct-mi300x.json", "{\n", "{\n\n\n"),
    ]
    outputs = [kb.run(*command).out]
    for edit in edits:
        edit()
        outputs.append(kb.run(*command).out)
        assert outputs[-1] == kb.run(*command, "--no-cache").out == kb.run(*command).out
    assert len(set(outputs)) >= 4


@pytest.mark.parametrize("options", [(), ("--since", "HEAD")])
def test_working_that_reads_a_field_of_the_schema_alone_follows_the_schema(empty, options):
    empty.write("kbcheck.toml", 'preset = "none"\n[types.part]\nfiles = "parts/*.json"\n')
    empty.write("schemas/part.schema.json", {"properties": {"price": {}}})
    empty.write("parts/a.json", {"mass": 3})
    empty.write("docs/a.md", "We have 1 parts without a price.\n")
    empty.write("docs/a.md.work", '"have {n} parts"\nn = len(all("part")[not has(price)])\n')
    view = '<!-- kbcheck: rows = all("part"); [Id] = id; [Price] = price -->\n'
    empty.write("docs/b.md", view + "\n| Id | Price |\n|---|---|\n| a | — |\n")
    empty.git("init", "-q")
    empty.commit()
    assert empty.rules(*options) == []
    empty.write("schemas/part.schema.json", {"properties": {}})
    assert empty.rules(*options) == ["working-broken", "view-broken"]


def test_one_process_does_all_where_no_pipe_can_be_made(varied, monkeypatch):
    def refuse():
        raise OSError("too many open files")

    expected = varied.findings("--no-cache", "--jobs", "1")
    monkeypatch.setattr("os.pipe", refuse)
    assert varied.findings("--no-cache", "--jobs", "2") == expected
