"""Plans what `kbcheck init` adds to a folder. It never replaces what is there."""

import datetime
import json
import os
import re
from typing import NamedTuple

from validator.items import field_values
from validator.model import FileChange, KbcheckError
from validator.scaffold import templates
from validator.scaffold.inferring import infer
from validator.scaffold.proposing import proposals
from validator.scaffold.schemas import choose_schemas
from validator.syntax import layout, splice
from validator.syntax.document import Document
from validator.syntax.edits import same_value
from validator.syntax.encoding import decode, decode_lossy, encode_like
from validator.syntax.errors import ReadError
from validator.syntax.nodes import BLOCK, SEQUENCE
from validator.workspace.discovery import open_workspace
from validator.workspace.git import Repository
from validator.workspace.origin import Origin
from validator.workspace.root import CONFIG_FILE, repository_prefix, repository_top
from validator.workspace.schema_files import packaged_schemas
from validator.workspace.settings import read_settings
from validator.workspace.tree import WorkTree

HOOK_FILE = ".pre-commit-config.yaml"
_BOILERPLATE = re.compile(
    r"(?i:readme|licen[cs]e|copying|contributing|code_of_conduct)[^/]*|kbcheck\.toml|schemas/[^/]*\.schema\.[^/]*"
)


class Scaffold(NamedTuple):
    """What `init` writes, keeps as it is, and tells the user.

    Paths are relative to `top`, the top of the git repository, where hooks and workflows live.
    """

    top: str
    changes: list[FileChange]
    kept: list[str]
    notices: list[str]


class OtherLayout(KbcheckError):
    """The folder has a layout of its own. `options` are the `--type` options that may describe it."""

    def __init__(self, options: list[str]) -> None:
        help = "run this again with those of the options above that name your records"
        super().__init__("this folder has a layout of its own, so nothing was written", help)
        self.options = options


def _has_hook(content: bytes, root: str) -> bool:
    try:
        hooks = [hook for _, hook in field_values(Document(HOOK_FILE, decode(content)).value, "repos.hooks")]
    except ReadError:
        return False
    ours = (str(hook) for hook in hooks if isinstance(hook, dict) and hook.get("id") == "kbcheck")
    return any(
        re.search(rf"--root\W+{re.escape(root)}/?['\" ]", hook) if root else "--root" not in hook
        for hook in ours
    )


def _with_hook(content: bytes, entry: list[str]) -> bytes | None:
    """Returns the configuration with one more item in `repos`, or None if that cannot be proved safe."""
    try:
        document = Document(HOOK_FILE, decode(content))
        repos, text = document.root.children.get("repos"), document.text
        if repos is None or repos.kind != SEQUENCE or (repos.style != BLOCK and repos.children):
            return None
        end, newline = layout.line_end(text, splice.end_of(text, repos)), layout.newline_near(text, 0)
        if repos.children:
            indent, head = layout.indent_at(text, text.rindex("-", 0, repos.children[0].start)), text[:end]
        else:
            indent, head = "  ", text[: repos.start].rstrip(" ") + text[repos.end : end]
        edited = head + "".join(newline + indent + line for line in entry) + text[end:]
        intended = document.value | {
            "repos": document.value["repos"] + Document(HOOK_FILE, "\n".join(entry)).value
        }
        return (
            encode_like(content, edited) if same_value(Document(HOOK_FILE, edited).value, intended) else None
        )
    except (ReadError, ValueError):
        return None


def _is_new(tree: WorkTree) -> bool:
    """Says whether a folder holds no more than a new repository does."""
    return all(_BOILERPLATE.fullmatch(entry.path) for entry in tree.walk(""))


def _other_layout(tree: WorkTree) -> KbcheckError:
    """Returns the error for a folder that is not new, and in which no records were found.

    A gate over a starter record would be green, and check none of the real ones.
    """
    if not (options := proposals(tree)):
        return KbcheckError(
            f"no records found in {tree.root}, so nothing was written",
            "name them with --type NAME=GLOB, or start a knowledge base in a folder of its own with --root",
        )
    return OtherLayout(options)


def _inferred_files(root: str, globs: dict[str, list[str]], notices: list[str]) -> dict[str, bytes | None]:
    """Returns the configuration and the schemas for some types, as `_preset_files` does, and adds to the `notices`."""
    tree = WorkTree(root)
    settings = read_settings(tree)
    is_configured = tree.exists(CONFIG_FILE) or bool(settings.tables)
    guesses = infer(tree, globs)
    schemas = choose_schemas(tree, guesses)
    config = templates.inferred_config(guesses, schemas).encode(errors="replace")
    if is_configured and tree.read(settings.path) != config:
        raise KbcheckError(
            f"{settings.path} exists, and --type does not change it",
            "declare the type there, or delete it first",
        )
    notices += (each.notice for each in schemas.values() if each.notice)
    return {CONFIG_FILE: None if is_configured else config} | {
        each.path: each.content for each in schemas.values()
    }


def _preset_files(root: str) -> dict[str, bytes | None]:
    """Returns the content of each file that the root needs, by path, and None for what it has already."""
    tree = WorkTree(root)
    settings = read_settings(tree)
    is_configured = tree.exists(CONFIG_FILE) or bool(settings.tables)
    workspace = open_workspace(tree)
    if not (is_configured or workspace.has_records or _is_new(tree)):
        raise _other_layout(tree)
    files: dict[str, bytes | None] = (
        {settings.path: None} if is_configured else {CONFIG_FILE: templates.CONFIG.encode()}
    )
    folder = workspace.config.schema_folder
    if any(tree.walk(folder)):
        files[f"{folder}/"] = None
    elif workspace.config.uses_packaged_schemas:
        files |= {f"{folder}/{name}": content for name, content in packaged_schemas().items()}
        if _is_new(tree):
            files[templates.STARTER_PATH] = templates.starter_record(
                datetime.date.today().isoformat()
            ).encode()
    return files


def _add_hook(plan: Scaffold, tree: WorkTree, entry: list[str], root: str) -> None:
    try:
        before = tree.read(HOOK_FILE) if tree.exists(HOOK_FILE) else None
    except ReadError:
        after = None
    else:
        if before and _has_hook(before, root):
            plan.kept.append(HOOK_FILE)
            return
        fresh = "".join(f"{line}\n" for line in ("repos:", *(f"  {line}" for line in entry))).encode()
        after = _with_hook(before, entry) if before and before.strip() else fresh
    if after:
        plan.changes.append(FileChange(HOOK_FILE, before, after))
    else:
        plan.kept.append(HOOK_FILE)
        plan.notices.extend((f"add this to `repos` in {HOOK_FILE}:", *(f"  {line}" for line in entry)))


def _main_branches(top: str) -> list[str]:
    """Returns the names that the branch into which changes merge may have. The remote knows it best."""
    usual = ["main", "master"]
    if not os.path.lexists(os.path.join(top, ".git")):
        return usual
    git = Repository(top)
    if remote := git.attempt("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        return [remote.removeprefix("refs/remotes/origin/")]
    if git.attempt(
        "for-each-ref", *(f"refs/{side}/{name}" for side in ("heads", "remotes/*") for name in usual)
    ):
        return usual
    # With neither of those, the only evidence is the branch that is checked out.
    current = git.attempt("symbolic-ref", "--quiet", "--short", "HEAD")
    return list(dict.fromkeys([*usual, current or "main"]))


def plan_scaffold(root: str, origin: Origin | None, globs: dict[str, list[str]]) -> Scaffold:
    """Returns the plan that gives a root its configuration, schemas, workflow and hook. It writes nothing."""
    top, prefix = repository_top(root) or root, repository_prefix(root)
    folder = prefix.rstrip("/")
    tree = WorkTree(top)
    entry = templates.hook_entry(origin, folder)
    notices: list[str] = []
    own = _inferred_files(root, globs, notices) if globs else _preset_files(root)
    files = {prefix + path: content for path, content in own.items()}
    workflow = ".github/workflows/kbcheck.yml"
    if prefix and tree.exists(workflow) and json.dumps(folder) not in decode_lossy(tree.read(workflow)):
        workflow = f".github/workflows/kbcheck-{folder.replace('/', '-')}.yml"  # a second knowledge base
    files[workflow] = None
    if not tree.exists(workflow):
        files[workflow] = templates.workflow(origin, folder, _main_branches(top)).encode()
    plan = Scaffold(top, [], [path for path, content in files.items() if content is None], notices)
    plan.changes.extend(
        FileChange(path, None, content) for path, content in files.items() if content is not None
    )
    _add_hook(plan, tree, entry, folder)
    if origin and origin.is_local and (HOOK_FILE not in plan.kept or plan.notices):
        plan.notices.append(
            f"the hook takes kbcheck from {origin.url}, a folder on this machine that others cannot use; "
            f"before you commit {HOOK_FILE}, put a git URL that they can reach in its `repo`"
        )
    if files[workflow] and (origin is None or origin.is_local):
        plan.notices.append(
            "kbcheck was not installed from a public git URL, so the workflow takes it from the repository "
            "variable KBCHECK_SOURCE; set that, or pass --repo and --rev"
        )
    if not os.path.lexists(os.path.join(top, ".git")):
        plan.notices.append("this is not a git repository yet; run `git init`")
    return plan
