"""Tells whether a file that no type claims is a record that was saved under a wrong name."""

import re

from validator.config.globs import fixed_folder
from validator.kb.layout import Layout
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError
from validator.syntax.formats import DATA_SUFFIXES, MARKDOWN_SUFFIXES
from validator.workspace.tree import Tree

_NO_RECORD = (".js", ".so", ".ml", ".bak", ".orig", ".rej", ".swp", ".tmp", ".license", ".dist", "~")
# What a record's name may look like, short of being right. `README` and `LICENSE` are in capitals.
_LIKE_DATA = re.compile(
    r"[^.A-Z][^.]*|.*\.(?:[ymal]{2,5}|[json]{2,5}|json\w|toml|xml)\s*|.*\.(?:ya?ml|json|toml)\W.*", re.DOTALL
)
_LIKE_MARKDOWN = re.compile(
    r"[^.]*|.*\.(?:m\w{0,8}|\w?dm?|\wmd|txt|(?:md|markdown)\W.*)\s*", re.DOTALL | re.IGNORECASE
)
_FIELDS = re.compile(r"""(?:\s++|#[^\r\n]*+|---|- )*+(?:[{\[]|["']?[\w.$-]++["']?[ \t]*+(?::\s|=))""")


def _is_a_slip(name: str) -> bool:
    """Says whether a file's extension is about one letter from that of a format of data."""
    letters = set(name.rpartition(".")[2].lower())
    return any(len(letters ^ set(suffix[1:])) <= 2 for suffix in DATA_SUFFIXES)


def _text(tree: Tree, path: str) -> str:
    try:
        return decode_lossy(tree.read(path))
    except ReadError:
        return ""


def _opens_with_front_matter(tree: Tree, path: str) -> bool:
    from validator.syntax.front_matter import has_front_matter

    return has_front_matter(_text(tree, path))


def has_a_records_name(path: str) -> bool:
    """Says whether a file's name looks like that of a file of data, with a wrong or missing extension."""
    return bool(_LIKE_DATA.fullmatch(path.rpartition("/")[2])) and not path.endswith(_NO_RECORD)


def is_misnamed_record(path: str, layout: Layout, tree: Tree) -> bool:
    """Says whether a type would claim a file but for a slip in its extension, and it opens as a record does."""
    folder, slash, name = path.rpartition("/")
    # At the root, other tools keep data in formats of their own choice, and files with no extension.
    is_another_tools = not folder and ("." not in name or name.lower().endswith(DATA_SUFFIXES))
    if is_another_tools or path.endswith(_NO_RECORD):
        return False
    stems = {folder + slash + stem for stem in (name.partition(".")[0], name.rpartition(".")[0]) if stem}

    def is_claimed_as(suffixes: tuple[str, ...]) -> bool:
        return any(layout.owner(stem + suffix) for stem in stems for suffix in suffixes)

    is_like_data = has_a_records_name(path) or _is_a_slip(name)
    if is_like_data and is_claimed_as(DATA_SUFFIXES) and _FIELDS.match(_text(tree, path)):
        return True
    return (
        bool(_LIKE_MARKDOWN.fullmatch(name))
        and is_claimed_as(MARKDOWN_SUFFIXES)
        and _opens_with_front_matter(tree, path)
    )


def is_page_in_subfolder(path: str, layout: Layout, tree: Tree) -> bool:
    """Says whether a Markdown file has front matter, and lies below the folder in which a type would claim it."""
    if not path.lower().endswith(MARKDOWN_SUFFIXES):
        return False
    folders = {fixed_folder(glob) for _, glob in layout.owners if "*" in glob}
    name = path.rpartition("/")[2]
    return any(
        path.startswith(folder + "/") and layout.owner(f"{folder}/{name}") for folder in folders
    ) and _opens_with_front_matter(tree, path)
