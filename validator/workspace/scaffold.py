"""Plans what `kbcheck init` adds to a folder. It never replaces what is there."""

import datetime
import json
import os
import re
from typing import NamedTuple

from validator.kb.facts import field_values
from validator.model import FileChange
from validator.syntax import layout
from validator.syntax.document import Document
from validator.syntax.edits import same_value
from validator.syntax.encoding import decode, decode_lossy, detect
from validator.syntax.errors import ReadError
from validator.syntax.nodes import BLOCK, SEQUENCE
from validator.workspace import templates
from validator.workspace.discovery import open_workspace
from validator.workspace.origin import Origin
from validator.workspace.root import CONFIG_FILE, repository_prefix, repository_top
from validator.workspace.schema_files import packaged_schemas
from validator.workspace.settings import read_settings
from validator.workspace.tree import WorkTree

HOOK_FILE = ".pre-commit-config.yaml"


class Scaffold(NamedTuple):
    """Paths are relative to `top`, the top of the git repository, where hooks and workflows live."""

    top: str
    changes: list[FileChange]
    kept: list[str]
    notices: list[str]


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
    """The configuration with one more item in `repos`, or None if that cannot be proved safe."""
    try:
        document = Document(HOOK_FILE, decode(content))
        repos, text = document.root.children.get("repos"), document.text
        if repos is None or (repos.kind, repos.style) != (SEQUENCE, BLOCK):
            return None
        indent = layout.indent_at(text, text.rindex("-", 0, repos.children[0].start))
        end, newline = layout.line_end(text, repos.end - 1), layout.newline_near(text, 0)
        edited = text[:end] + "".join(newline + indent + line for line in entry) + text[end:]
        intended = document.value | {
            "repos": document.value["repos"] + Document(HOOK_FILE, "\n".join(entry)).value
        }
        return (
            detect(content).encode(edited)
            if same_value(Document(HOOK_FILE, edited).value, intended)
            else None
        )
    except (ReadError, ValueError):
        return None


def _knowledge_base_files(root: str) -> dict[str, bytes | None]:
    """What the root needs; None for what it has already."""
    tree = WorkTree(root)
    settings, workspace = read_settings(tree), open_workspace(tree)
    is_configured = tree.exists(CONFIG_FILE) or bool(settings.tables)
    files: dict[str, bytes | None] = (
        {settings.path: None} if is_configured else {CONFIG_FILE: templates.CONFIG.encode()}
    )
    folder = workspace.config.schema_folder
    if any(tree.walk(folder)):
        files[f"{folder}/"] = None
    elif workspace.config.uses_packaged_schemas:
        files |= {f"{folder}/{name}": content for name, content in packaged_schemas().items()}
        if not workspace.has_records and not any(tree.walk("data")):
            files[templates.STARTER_PATH] = templates.starter_record(
                datetime.date.today().isoformat()
            ).encode()
    return files


def plan_scaffold(root: str, origin: Origin | None) -> Scaffold:
    top, prefix = repository_top(root) or root, repository_prefix(root)
    tree, entry = WorkTree(top), templates.hook_entry(origin, prefix.rstrip("/"))
    files = {prefix + path: content for path, content in _knowledge_base_files(root).items()}
    workflow = ".github/workflows/kbcheck.yml"
    if (
        prefix
        and tree.exists(workflow)
        and json.dumps(prefix.rstrip("/")) not in decode_lossy(tree.read(workflow))
    ):
        workflow = (
            f".github/workflows/kbcheck-{prefix.rstrip('/').replace('/', '-')}.yml"  # a second knowledge base
        )
    files[workflow] = (
        None if tree.exists(workflow) else templates.workflow(origin, prefix.rstrip("/")).encode()
    )
    plan = Scaffold(top, [], [path for path, content in files.items() if content is None], [])
    plan.changes.extend(
        FileChange(path, None, content) for path, content in files.items() if content is not None
    )
    if not tree.exists(HOOK_FILE):
        plan.changes.append(
            FileChange(
                HOOK_FILE,
                None,
                "".join(f"{line}\n" for line in ("repos:", *(f"  {line}" for line in entry))).encode(),
            )
        )
    else:
        try:
            before = tree.read(HOOK_FILE)
        except ReadError:
            before = b""
        is_hooked = _has_hook(before, prefix.rstrip("/"))
        after = None if is_hooked else _with_hook(before, entry)
        if after:
            plan.changes.append(FileChange(HOOK_FILE, before, after))
        else:
            plan.kept.append(HOOK_FILE)
        if after is None and not is_hooked:
            plan.notices.extend((f"add this to `repos` in {HOOK_FILE}:", *(f"  {line}" for line in entry)))
    if files[workflow] and (origin is None or origin.is_local):
        plan.notices.append(
            "kbcheck was not installed from a public git URL, so the workflow takes it from the repository "
            "variable KBCHECK_SOURCE; set that, or pass --repo and --rev"
        )
    if not os.path.lexists(os.path.join(top, ".git")):
        plan.notices.append("this is not a git repository yet; run `git init`")
    return plan
