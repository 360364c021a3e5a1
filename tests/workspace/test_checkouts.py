"""However git lays a checkout out, kbcheck sees the same knowledge base and the same change."""

import os

import pytest

from tests.support import KnowledgeBase, not_on_windows

CONFIG = 'preset = "none"\n[types.t]\nfiles = "r/*.yaml"\nrefs.uses = "t"\n'
GATE = ("--since", "main", "--fail-on-loosening", "--fail-on-waiver", "--fail-on-baseline-growth")


def fill(kb, folder=""):
    kb.write(f"{folder}kbcheck.toml", CONFIG)
    kb.write(f"{folder}schemas/t.schema.json", {"type": "object"})
    kb.write(f"{folder}r/a.yaml", "name: A\nuses: [gone]\n")
    kb.write(f"{folder}docs/é x.md", "See [[a]].\n\nSo 3 x 4\n= 13.\n")


def clone(kb, *options):
    kb.git("clone", "-q", *options, kb.root.as_uri(), "../clone")
    return KnowledgeBase(kb.root.parent / "clone")


@pytest.mark.parametrize("folder", ["", "kb/"])
@pytest.mark.parametrize(
    ("hash_name", "autocrlf", "attributes"),
    [
        ("sha1", "true", ""),
        ("sha1", "false", "* text eol=crlf"),
        ("sha256", "false", ""),
        ("sha256", "true", ""),
    ],
)
def test_only_what_git_sees_as_changed_is_changed(
    empty, monkeypatch, folder, hash_name, autocrlf, attributes
):
    fill(empty, folder)
    empty.write(".gitattributes", attributes)
    empty.git("init", "-q", "-b", "main", f"--object-format={hash_name}")
    empty.commit()
    kb = clone(empty, "-c", f"core.autocrlf={autocrlf}")
    monkeypatch.chdir(kb.root / folder)
    for options in ((), ("--tracked",), ("--staged",), ("--no-cache",)):
        report = kb.report(*GATE, *options)
        assert (report["since"]["changed"], report["findings"], report["review"]["loosenings"]) == (
            [],
            [],
            [],
        )
    kb.edit(f"{folder}docs/é x.md", "See", "See [[new]] and")
    kb.git("update-index", "--assume-unchanged", f"{folder}docs/é x.md")
    report = kb.report(*GATE)
    assert (report["since"]["changed"], [each["value"] for each in report["findings"]]) == (
        ["docs/é x.md"],
        ["new"],
    )


def test_a_draft_is_never_taken_for_the_unchanged_file_beneath_it(empty):
    fill(empty)
    empty.git("init", "-q", "-b", "main")
    empty.commit()
    result = empty.spawn("check", "--since", "main", "--stdin-filename", "r/a.yaml", input=b"uses: [other]\n")
    assert (result.status, "`other`" in result.out) == (1, True)


def test_no_filter_is_run(empty):
    fill(empty)
    empty.git("init", "-q", "-b", "main")
    empty.commit()
    empty.git("config", "filter.mine.clean", "touch RAN; cat")
    empty.write(".gitattributes", "*.yaml filter=mine\n")
    empty.edit("r/a.yaml", "A", "B")
    assert empty.report("--since", "main")["since"]["changed"] == ["r/a.yaml"]
    assert not (empty.root / "RAN").exists()


@pytest.fixture
def text_links(empty, monkeypatch):
    """A clone whose links are files of text: to a record, to a folder of schemas, and out of the root."""
    empty.write("kbcheck.toml", CONFIG)
    empty.write("r/a.yaml", "name: A\n")
    empty.write("shared/b.yaml", "uses: [a]\n")
    empty.write("vendor/t.schema.json", {"required": ["name"]})
    empty.write("../secret.yaml", "name: S\n")
    empty.git("init", "-q", "-b", "main")
    empty.git("add", ".")
    for path, target in {
        "r/b.yaml": "../shared/b.yaml",
        "schemas": "vendor",
        "r/c.yaml": "../../secret.yaml",
    }.items():
        empty.write(path, target)
        name = empty.git("hash-object", "-w", path).strip()
        empty.git("update-index", "--add", "--cacheinfo", f"120000,{name},{path}")
    empty.git("commit", "-qm", "links")
    kb = clone(empty, "-c", "core.symlinks=false", "-c", "core.autocrlf=true")
    monkeypatch.chdir(kb.root)
    return kb


@pytest.mark.parametrize("options", [(), ("--tracked",), ("--staged",)])
def test_a_link_that_is_checked_out_as_text_is_followed(text_links, options):
    found = [(each["path"], each["rule"]) for each in text_links.findings(*options)]
    assert found == [("r/b.yaml", "schema"), ("r/c.yaml", "file-syntax")]
    assert text_links.report("--since", "main", *options)["since"]["changed"] == []


def test_a_link_that_is_checked_out_as_text_is_never_written_over(text_links):
    text_links.git("rm", "-q", "r/c.yaml")
    before = text_links.snapshot()
    result = text_links.run("rename", "a", "z")
    assert (result.status, "symbolic link" in result.err, text_links.snapshot()) == (2, True, before)


@pytest.mark.parametrize("path", ["kbcheck.toml", "schemas/t.schema.json", "r/a.yaml"])
def test_a_base_that_a_partial_clone_lacks_stops_the_run(empty, path):
    fill(empty)
    empty.git("init", "-q", "-b", "main")
    empty.commit()
    empty.git("config", "uploadpack.allowFilter", "true")
    empty.git("checkout", "-qb", "change")
    empty.write(path, empty.read(path) + "\n")
    empty.commit()
    result = clone(empty, "--filter=blob:none").spawn(
        "check", "--since", "origin/main", "--fail-on-loosening"
    )
    assert (result.status, path in result.err, "partial clone" in result.err) == (2, True, True)


def test_gits_own_advice_is_passed_on(repo, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    result = repo.run("check", "--since", "main")
    assert (result.status, "safe.directory" in result.err) == (2, True)


@not_on_windows("runs no script as a program")
def test_a_git_in_the_checkout_is_not_run(repo, monkeypatch):
    repo.write("git", "#!/bin/sh\ntouch RAN\n").chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))
    assert (repo.run("check", "--since", "main").status, (repo.root / "RAN").exists()) == (0, False)
