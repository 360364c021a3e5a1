import shutil

import pytest
import yaml

HOOKS, WORKFLOW = ".pre-commit-config.yaml", ".github/workflows/kbcheck.yml"


def test_an_empty_folder_becomes_a_working_gate(empty):
    assert empty.run("init").status == 0
    assert {"kbcheck.toml", "schemas/flop.schema.json", HOOKS, WORKFLOW} <= set(empty.snapshot())
    assert empty.run("check", "--strict").status == 0
    assert empty.spawn("validate-config", HOOKS, command=["pre-commit"]).status == 0
    before = empty.snapshot()
    assert (empty.run("init").status, empty.snapshot()) == (0, before)


def test_adoption_with_debt(repo):
    repo.flop("old", sources=["missing"])
    repo.write("schemas/flop.schema.json", {})
    repo.write(
        HOOKS, "# ours\nrepos:\n-   repo: meta\n    hooks: [{id: identity}]  # last\nfail_fast: true\n"
    )
    before = repo.snapshot()
    repo.run("init", "--baseline")
    assert repo.run("check").status == 0
    assert all(repo.snapshot()[path] == content for path, content in before.items() if path != HOOKS)
    assert repo.read(HOOKS).startswith(
        "# ours\nrepos:\n-   repo: meta\n    hooks: [{id: identity}]  # last\n- repo: local\n"
    )
    assert not (repo.root / "schemas/model.schema.json").exists()
    repo.flop("new", sources=["missing"])
    repo.run("init", "--baseline")
    assert repo.only()["record"] == "flops/new"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            ["--repo", "https://token@github.com/example/kbcheck.git", "--rev", "v1"],
            "uses: example/kbcheck@v1",
        ),
        (
            ["--repo", "https://git.example.com/kbcheck", "--rev", "v1"],
            "git+https://git.example.com/kbcheck@v1",
        ),
        ([], "vars.KBCHECK_SOURCE"),
    ],
)
def test_the_source_is_never_invented(empty, options, expected):
    empty.git("init", "-q")
    empty.run("init", "--root", "kb", *options)
    assert expected in empty.read(WORKFLOW)
    assert "token" not in empty.read(HOOKS)
    assert yaml.safe_load(empty.read(HOOKS))["repos"][0]["hooks"][0]["args"] == ["--root", "kb"]
    if shutil.which("actionlint"):
        assert empty.spawn(command=["actionlint"]) == (0, "", "")


def test_another_layout_gets_no_gate_that_checks_nothing(empty):
    for name in "ab":
        empty.write(f"features/{name}.yml", "name: x")
    before, result = empty.snapshot(), empty.run("init")
    assert (result.status, "features/ holds 2 files" in result.err, empty.snapshot()) == (2, True, before)


@pytest.mark.parametrize("text", ["", "repos: []  # none yet\nfail_fast: true\n"])
def test_the_hook_joins_an_empty_list(repo, text):
    repo.write(HOOKS, text)
    repo.run("init")
    assert yaml.safe_load(repo.read(HOOKS))["repos"][0]["hooks"][0]["id"].startswith("kbcheck")
    assert "do not change" in repo.run("init", "--repo", "https://example.com/k.git", "--rev", "v1").err
