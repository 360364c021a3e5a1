"""Files as people save them, near misses, limits, and files that are hostile."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support import FLOP_YAML, KBCHECK, make_fifo, make_link, not_on_windows

BODY = FLOP_YAML + "affected_by_hardware:\n  - mi300x\nnotes: Größe 日本 7 × 128 = 869 GB/s\n"
AS_JSON = json.dumps(
    {
        "id": "decode",
        "type": "flop",
        "name": "D",
        "class": "decode_gemm",
        "bound_by": "memory",
        "status": "draft",
        "confidence": 1,
    }
    | {
        "updated": "2026-01-02",
        "sources": [],
        "affected_by_hardware": ["mi300x"],
        "notes": "Größe 日本 7 × 128 = 869 GB/s",
    },
    indent="\t",
    ensure_ascii=False,
)
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "trailing blanks": lambda text: (text + "\n  \n").encode(),
}


def essence(findings):
    return [(f["rule"], f["line"], f["column"], f["end_column"], f["value"], f["message"]) for f in findings]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("name", "text"), [("decode.YML", BODY), ("decode.JSON", AS_JSON)], ids=["yaml", "json"]
)
def test_saved_variants_check_and_repair_alike(kb, name, text, save):
    kb.write(f"data/flops/{name}", text)
    clean = essence(kb.findings())
    file = kb.write(f"data/flops/{name}", save(text))
    assert essence(kb.findings()) == clean
    assert len(clean) == 2
    kb.run("fix-refs")
    assert file.read_bytes() == save(text.replace("mi300x", "amd-instinct-mi300x"))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_saved_variants_of_configuration_and_documents(kb, save):
    kb.write("kbcheck.toml", save('[severity]\nref-link = "error"\n'))
    kb.write("docs/a.md", save("# Title\n\n```\n[[code]]\n```\nSee [[gone]].\n"))
    finding = kb.only()
    assert (finding["severity"], finding["line"], finding["column"]) == ("error", 6, 7)


@pytest.mark.parametrize(
    "text",
    [
        f"%YAML 1.2\n---\n{BODY}...\n",
        f"---\n{BODY}---\n",
        BODY.replace("status: draft\nconfidence: 0.5\n", "<<: {status: draft, confidence: 0.5}\n"),
        BODY.replace("name: Decode", "name:\tDe\u2028code\t# tabs"),
    ],
)
def test_yaml_forms(kb, text):
    kb.write("data/flops/decode.yaml", text)
    assert [kb.underlined(finding) for finding in kb.findings()] == ["mi300x", "7 × 128 = 869 GB/s"]
    kb.run("fix-refs")
    assert kb.read("data/flops/decode.yaml") == text.replace("mi300x", "amd-instinct-mi300x")


@pytest.mark.parametrize(
    "environment",
    [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "cp437"}],
)
def test_any_terminal_encoding(kb, environment):
    kb.write("data/flops/decode.yaml", BODY)
    kb.write("docs/größe.md", "[[gone]]")
    result = kb.spawn("check", env=os.environ | environment)
    assert (result.status, result.err) == (1, "")
    assert "7 x 128 is 896 GB/s" in result.out


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("json", '{\n"a": [1,\n]}', 2, "trailing comma"),
        ("json", '{\n// why\n"a": 1}', 2, "comment"),
        ("json", '{"a": 1,\n"a": 2}', 2, "duplicate key `a`"),
        ("json", '{\n"a": NaN}', 2, "not a finite number"),
        ("json", '{\n"a": 1,5}', 2, "holds a comma"),
        ("json", "{\n'a': 1}", 2, "double quotes"),
        ("json", '{\n"a": "\\ud800"}', 2, "lone surrogate"),
        ("json", '{"a": 1}\n{"a": 2}', 2, "several JSON documents"),
        ("json", '{\n<<<<<<< HEAD\n"a": 1\n=======\n>>>>>>> b\n}', 2, "conflict markers"),
        ("json", b'{\n"a": "caf\xe9"}', 2, "Windows-1252 for `é`"),
        ("json", "[]", 1, "must be a mapping"),
        ("json", "", 1, "empty"),
        ("yaml", "a: 1\na: 2", 2, "duplicate key `a`"),
        ("yaml", "a:\n\t- 1", 2, "tab as an indent"),
        ("yaml", "a: 1\n---\nb: 2", 2, "several YAML documents"),
        ("yaml", "a: 1\nb: .inf", 2, "not a finite number"),
        ("yaml", "a: 1\nb: !!python/object/apply:os.system [id]", 2, "not a YAML core tag"),
        ("yaml", 'a: 1\nb: "\\ud800"', 2, "lone surrogate"),
        ("yaml", "a: 1\nb: note: this", 2, "`: ` is not allowed"),
        ("yaml", "a:\u00a01\nb: 2", 1, "special space (U+00A0)"),
        ("yaml", "a: 1\nb:\u00a02\nc: 3", 2, "special space (U+00A0)"),
        ("yaml", "a: 10\u00a0GB\nb: note: this", 2, "`: ` is not allowed"),
        ("yaml", "```yaml\na: 1\n```", 1, "code fence"),
        ("json", '\n```json\n{"a": 1}\n```', 2, "code fence"),
        ("yaml", "a: 1\nb: *gone", 2, "no anchor"),
        ("yaml", "a: 1\nb: [?x]", 2, "starts with `?`"),
    ],
)
def test_near_misses(kb, name, content, line, cause):
    kb.write(f"data/flops/a.{name}", content)
    finding = kb.only()
    assert (finding["rule"], finding["line"]) == ("file-syntax", line)
    assert cause in finding["message"]


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
PAST_A_LIMIT = {
    "deep.json": lambda: '{"a":' + "[" * 100_000 + "]" * 100_000 + "}",
    "deep.yaml": lambda: "a: " + "[" * 100_000 + "]" * 100_000,
    "block.yaml": lambda: "a:\n" + "- " * 100_000 + "x",
    "tagged.yaml": lambda: "b: !!str x\na: " + "[" * 100_000,
    "bomb.yaml": lambda: BOMB,
    "loop.yaml": lambda: "a: &a [*a]",
    "large.json": lambda: '{"a": "' + "x" * 60_000_000 + '"}',
    "digits.json": lambda: '{"a": ' + "9" * 5000 + "}",
    "digits.yaml": lambda: "a: " + "9" * 5000,
    "exponent.json": lambda: '{"a": 1e999999999}',
    "product.json": lambda: json.dumps({"notes": "1 x " * 100_000 + "1 = 1"}),
    "claim.json": lambda: json.dumps({"claims": [{"expr": "(" * 500 + "1" + ")" * 500, "equals": 1}]}),
}


def limit_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))


def test_limits_leave_the_other_records_checked(kb):
    for name, content in PAST_A_LIMIT.items():
        kb.write(f"data/engines/{name.replace('.', '-')}.{name.partition('.')[2]}", content())
    kb.flop("decode", sources=["missing"])
    result = kb.spawn(
        "check", "--format", "json", preexec_fn=limit_memory if sys.platform == "linux" else None
    )
    assert [finding["rule"] for finding in result.json["findings"]] == ["file-limit"] * len(PAST_A_LIMIT) + [
        "ref-dangling"
    ]


def test_nothing_outside_the_root_is_read(kb):
    secret = kb.write("../secret/key.json", "{SECRET")
    kb.write(".git/config", "{SECRET")
    (kb.root / "data/flops").mkdir()
    make_link(kb.root / "data/flops/out.json", secret)
    make_link(kb.root / "data/flops/git.json", kb.root / ".git/config")
    make_link(kb.root / "data/models", secret.parent)
    make_fifo(kb.root / "data/flops/pipe.json")
    assert kb.rules() == ["file-syntax"] * 3 + ["file-stray"]
    assert "SECRET" not in kb.run("check").out


@pytest.mark.parametrize("name", ["kbcheck.toml", "kbcheck-baseline.json", "schemas/flop.schema.json"])
@pytest.mark.parametrize(
    "make", [make_fifo, lambda path: make_link(path, path.parents[2] / "elsewhere")], ids=["fifo", "link"]
)
def test_special_files_in_place_of_settings(kb, name, make):
    (kb.root / "schemas").mkdir()
    make(kb.root / name)
    result = kb.run("check")
    assert result.status == 2
    assert name in result.err


def test_a_closed_pipe_ends_quietly(kb):
    kb.flop("decode", sources=["missing"])
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*KBCHECK, "check"], cwd=kb.root, stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_ends_quietly(kb, monkeypatch):
    monkeypatch.setattr(
        "validator.check.run.assess_loaded", lambda *_, **__: signal.raise_signal(signal.SIGINT)
    )
    assert kb.run("check") == (130, "", "")


def test_file_names_do_not_change_with_the_locale(kb):
    kb.write("data/engines/é.yaml", "id: é\n")
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert kb.spawn("check", env=environment).status == 0


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("a", 1),
        ("a.ymal", 1),
        ("a.yaml.txt", 1),
        pytest.param("a.json ", 1, marks=not_on_windows("drops a space at the end of a name")),
        ("a.toml", 1),
        ("README", 0),
        ("a.png", 0),
        ("a.json.bak", 0),
    ],
)
def test_a_misnamed_record(kb, name, count):
    kb.write(f"data/accelerators/{name}", "id: a")
    assert kb.rules() == ["file-stray"] * count


def test_a_format_that_is_not_read_is_named(kb):
    kb.write("kbcheck.toml", '[types.thing]\nfiles = "things/*.csv"\n')
    kb.write("things/a.csv", 'name = "a"')
    assert "does not read CSV" in kb.only()["message"]


def test_ids_that_clash_only_in_case_or_only_seem_to(empty):
    empty.write("kbcheck.toml", 'preset = "none"\n[types.t]\nfiles = "r/**/*.yaml"\nid-field = "id"\n')
    for path, text in {"a": "id: a", "A": "id: b", "p/list": "- 1", "q/list": "- 1"}.items():
        empty.write(f"r/{path}.yaml", text)
    if (empty.root / "r/a.yaml").samefile(empty.root / "r/A.yaml"):
        pytest.skip("this disk cannot hold two names that differ only in case")
    assert empty.rules() == ["id-duplicate", "file-syntax", "file-syntax"]
