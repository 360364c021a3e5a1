"""`refs`, `graph`, `new` and completion."""

import os

import networkx as nx
import pytest

X = "accelerators/amd-instinct-mi300x"


@pytest.fixture
def linked(kb):
    kb.edit(f"data/{X}.json", '"sources": []', '"sources": [], "interconnect": ["fabric"]')
    kb.flop(
        "decode", affected_by_hardware=["amd-instinct-mi300x", "gone"], affected_by_architecture=["gfx942"]
    )
    kb.write("docs/guide.md", "See [[decode]].")
    return kb


def refs(kb, *arguments):
    return kb.run("refs", "--format", "json", *arguments).json


def test_both_directions_with_positions(linked):
    out = linked.run("refs", "decode").out
    assert "gone (missing)" in out
    assert "docs/guide.md:1:7" in out
    (cited,) = refs(linked, "amd-instinct-mi300x")["incoming"]
    assert (cited["source"], cited["field"], cited["line"]) == ("flops/decode", "affected_by_hardware", 12)


def test_impact_path_codename_and_uncited(linked):
    assert refs(linked, "fabric", "--transitive")["affects"] == {X: 1, "flops/decode": 2, "docs/guide.md": 3}
    assert [step["target"] for step in refs(linked, "decode", "--to", "fabric")["path"]] == [
        X,
        "interconnect/fabric",
    ]
    assert refs(linked, "decode", "--to", "nvidia-a100-40gb-sxm4")["path"] == []
    codename = refs(linked, "GFX942")
    assert (len(codename["outgoing"]), codename["incoming"][0]["source"]) == (2, "flops/decode")
    assert len(refs(linked, "ampere")["outgoing"]) == 2
    assert len(refs(linked, "--uncited")["uncited"]) == 3
    assert "did you mean decode" in linked.run("refs", "decoed").err


def test_graph_formats(linked):
    near = linked.run("graph", "decode", "--format", "json").json
    assert sorted(node["kind"] for node in near["nodes"]) == [
        "broken",
        "codename",
        "document",
        "record",
        "record",
    ]
    assert len(nx.parse_graphml(linked.run("graph", "--format", "graphml").out)) == 9
    assert '["gone (broken)"]:::broken' in linked.run("graph").out
    assert 'label="gfx942 (codename)", shape=hexagon' in linked.run("graph", "--format", "dot").out


def test_new_follows_its_neighbours_and_guesses_nothing(kb):
    kb.flop("old")
    kb.write("data/flops/old.json", kb.read("data/flops/old.json").replace("\n  ", "\r\n "))
    result = kb.run("new", "flop", "fresh")
    assert kb.read("data/flops/fresh.json").startswith(
        '{\r\n "id": "fresh",\r\n "type": "flop",\r\n "name": null,\r\n "status": "draft"'
    )
    assert "bound_by: memory, compute" in result.out
    assert sorted(finding["field"] for finding in kb.findings()) == [
        "bound_by",
        "class",
        "confidence",
        "name",
    ]


def test_new_in_an_empty_knowledge_base(empty):
    empty.write("kbcheck.toml", "")
    empty.run("new", "models", "tiny")
    assert "\narchitecture: null  # dense, moe," in empty.read("data/models/tiny.yaml")


@pytest.mark.parametrize(
    ("kind", "name", "cause"),
    [("flp", "a", "did you mean `flop`"), ("flop", "fabric", "taken"), ("flop", "A_b", "not a valid id")],
)
def test_new_refuses(kb, kind, name, cause):
    before, result = kb.snapshot(), kb.run("new", kind, name)
    assert (result.status, kb.snapshot()) == (2, before)
    assert cause in result.err


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("refs fab", "fabric"),
        ("rename interconnect/", "interconnect/fabric"),
        ("new acc", "accelerator"),
        ("rule ref-l", "ref-link"),
        ("fix-r", "fix-refs"),
    ],
)
def test_completion(kb, words, expected):
    variables = {
        "_KBCHECK_COMPLETE": "bash_complete",
        "COMP_WORDS": f"kbcheck {words}",
        "COMP_CWORD": str(len(words.split())),
    }
    assert kb.spawn(env=os.environ | variables).out == f"plain,{expected}\n"
    assert "_KBCHECK_COMPLETE" in kb.run("completion", "zsh").out


def test_a_graph_too_large_for_mermaid(kb):
    for number in range(130):
        kb.flop(f"f{number}", affected_by_hardware=[f"gone-{each}" for each in "abcd"])
    assert "at most 500 edges" in kb.run("graph").err
