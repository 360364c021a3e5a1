"""The files that `kbcheck init` writes."""

import json
from collections.abc import Iterator

from validator.model import plural
from validator.scaffold.inferring import Guess
from validator.scaffold.schemas import ChosenSchema
from validator.syntax.toml_format import Toml
from validator.workspace.origin import Origin

CONFIG = """\
# The preset knows the record types, their reference fields and their formulas.
# Tables added here extend it. "inference" leaves out the audits that are a matter of opinion,
# and with "none" you declare your own types under [types].
preset = "inference-strict"
"""

STARTER_PATH = "data/flops/decode-gemm.yaml"
_STARTER = """\
# A first record, so that there is something to check. Delete it once you have your own.
id: decode-gemm
type: flop
name: Matrix products during decoding
class: decode_gemm
bound_by: memory
status: draft
confidence: 0.5
updated: {today}
sources: []
"""

_WORKFLOW = """\
name: kbcheck
# No `paths:` filter: a required check that is skipped blocks the merge.
on:
  pull_request:
  merge_group:
  # Two changes that pass apart can fail together.
  push:
    branches: {branches}
permissions:
  contents: read
jobs:
  kbcheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {{fetch-depth: 0, persist-credentials: false}}
{steps}"""

_PIP_STEPS = """\
      - uses: actions/setup-python@v6
        with: {{python-version: "3.12"}}
      - name: Install kbcheck
        env:
          KBCHECK_SOURCE: {source}
        run: pip install "${{KBCHECK_SOURCE:?set the repository variable KBCHECK_SOURCE to a pip URL of kbcheck}}"
      - name: Check the knowledge base
        env:
          ROOT: {root}
          TARGET: ${{{{ github.event.merge_group.base_ref || github.base_ref }}}}
          BEFORE: ${{{{ github.event.before }}}}
        run: |
          if [ -n "$TARGET" ]; then
            set -- --since "origin/${{TARGET#refs/heads/}}" --fail-on-waiver --fail-on-loosening
          elif git merge-base "$BEFORE" HEAD >/dev/null 2>&1; then
            # A push: what a maintainer has let through fails nothing. With no commit before it, all is checked.
            set -- --since "$BEFORE"
          fi
          kbcheck check --root "$ROOT" "$@" --format github --format "markdown:$GITHUB_STEP_SUMMARY"
"""


def _type_table(guess: Guess, schema: ChosenSchema | None) -> Iterator[str]:
    toml = Toml()
    yield f"[types.{toml.write_key(guess.name, '')}]"
    count = plural(len(guess.records), "record")
    if guess.unreadable:
        count += f"; {plural(guess.unreadable, 'file')} cannot be read"
    settings = {"files": (guess.globs if guess.globs[1:] else guess.globs[0], count)} | guess.settings
    for key, (value, reason) in settings.items():
        entry = f"{key} = {toml.write(value, '')}"
        yield f"{entry}  # {reason}" if reason else entry
    if schema:
        yield f"schema = {toml.write(schema.path, '')}"
    for name, targets, found, total, is_sure, keys in sorted(
        guess.references, key=lambda each: not each.is_sure
    ):
        value, noun = toml.write(targets if targets[1:] else targets[0], ""), "key" if keys else "value"
        entry = f"refs.{toml.write_key(name, '')} = " + (
            f"{{ to = {value}, keys = true }}" if keys else value
        )
        reason = (
            f"{found:,} of {plural(total, noun)} are such ids"
            if total > 1
            else f"its one {noun} is such an id"
        )
        yield f"{entry}  # {reason}" if is_sure else f"# {entry}  # perhaps: {reason}"


def inferred_config(guesses: list[Guess], schemas: dict[str, ChosenSchema]) -> str:
    """Returns the text of a configuration that declares the guessed types, with the reasons in comments."""
    head = '# The ids and the references were inferred from the data. Read them, and correct what is wrong.\npreset = "none"'
    return (
        "\n\n".join([head, *("\n".join(_type_table(guess, schemas.get(guess.name))) for guess in guesses)])
        + "\n"
    )


def starter_record(today: str) -> str:
    """Returns the text of the first record of a new knowledge base."""
    return _STARTER.format(today=today)


def hook_entry(origin: Origin | None, root: str) -> list[str]:
    """Returns the lines of one item of pre-commit's `repos`.

    With no origin, the hook runs the kbcheck that is installed.
    """
    # pre-commit hides the output of a hook that passes, and with it the warnings.
    arguments = ["      verbose: true"]
    if root:
        arguments.append(f"      args: [--root, {json.dumps(root)}]")
    if origin:
        remark = "  # a folder on one machine, which others cannot use" if origin.is_local else ""
        return [
            f"- repo: {json.dumps(origin.url)}{remark}",
            f"  rev: {json.dumps(origin.revision)}",
            "  hooks:",
            "    - id: kbcheck",
            *arguments,
        ]
    settings = (
        "name: kbcheck",
        "entry: kbcheck check --tracked",
        "language: unsupported  # which means that pre-commit installs nothing",
        'minimum_pre_commit_version: "4.4.0"',
        "always_run: true",
        "pass_filenames: false",
    )
    return [
        "- repo: local",
        "  hooks:",
        "    - id: kbcheck",
        *(f"      {line}" for line in settings),
        *arguments,
    ]


def workflow(origin: Origin | None, root: str, branches: list[str]) -> str:
    """Returns the text of the GitHub workflow, which also runs on a push to one of the `branches`.

    It uses kbcheck's action if the origin is on GitHub, and otherwise installs kbcheck with pip.
    """
    if origin and origin.github_name:
        root_input = f"root: {json.dumps(root)}, " if root else ""
        inputs = f"        with: {{{root_input}fail-on-loosening: true, fail-on-waiver: true}}\n"
        steps = f"      - uses: {origin.github_name}@{origin.revision}\n{inputs}"
    else:
        source = "${{ vars.KBCHECK_SOURCE }}"
        if origin and not origin.is_local:
            source = json.dumps(origin.requirement)
        steps = _PIP_STEPS.format(source=source, root=json.dumps(root or "."))
    return _WORKFLOW.format(branches=json.dumps(branches), steps=steps)
