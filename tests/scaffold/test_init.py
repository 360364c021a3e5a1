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
    assert (result.status, "--type feature='features/*.yml'" in result.out, empty.snapshot()) == (
        2,
        True,
        before,
    )


@pytest.mark.parametrize("text", ["", "repos: []  # none yet\nfail_fast: true\n"])
def test_the_hook_joins_an_empty_list(repo, text):
    repo.write(HOOKS, text)
    repo.run("init")
    assert yaml.safe_load(repo.read(HOOKS))["repos"][0]["hooks"][0]["id"].startswith("kbcheck")
    assert "do not change" in repo.run("init", "--repo", "https://example.com/k.git", "--rev", "v1").err


def test_ids_and_references_are_inferred(empty):
    for name in ("acme/big", "acme/small", "zeta/big"):
        empty.write(f"models/{name}.toml", f'maker = "{name.partition("/")[0]}"\nsize = 1\n')
    empty.write("makers.yaml", "makers:\n- {slug: acme, best: acme/big}\n- {slug: zeta, best: none}\n")
    options = ("init", "--type", "model=models/**/*.toml", "--type", "maker=makers.yaml")
    assert empty.run(*options).status == 0
    settings = [line.partition("  #")[0] for line in empty.read("kbcheck.toml").splitlines()]
    expected = {'id-from = "path"', 'refs.maker = "maker"', 'records = "makers"', 'id-field = "slug"'}
    assert expected | {'# refs.best = "model"'} <= set(settings)
    summary = empty.report("--strict")["summary"]
    assert (summary["records"], summary["references"], (empty.root / "data").exists()) == (5, 3, False)
    assert (empty.run(*options).status, empty.run(*options[:3]).status) == (0, 2)


@pytest.mark.parametrize("path", ["main.py", "src/main.py", "notes/a.md"])
def test_no_record_is_planted_in_a_repository_of_another_kind(empty, path):
    empty.write(path, "x")
    assert (empty.run("init").status, list(empty.snapshot())) == (2, [path])
