"""The rule about files among the data that no type claims."""

from validator.config.definitions import Config
from validator.config.globs import fixed_folder
from validator.kb.overlaps import Overlap
from validator.model import ERROR, WARNING, Fault, Place, join_words, nearest, quote
from validator.rules.base import Rule, example

RULE = Rule(
    "file-stray",
    ERROR,
    "A record-like file lies among the data, but no type claims it.",
    "A record in a misspelt folder, in a subfolder or with the wrong extension would otherwise pass unchecked. "
    "One whose name looks like a record's, but not its content, is a warning. Move it, give its folder a schema or a "
    "type, or list it under `exclude`. The rule also covers other files that the configuration asks for and that "
    "are not read: those of a type that another type takes, and those behind a link to a folder.",
    failing=example("engines", "vllm") | example("engine", "sglang"),
    passing=example("engines", "vllm") | example("engines", "sglang"),
)


def fault(path: str, config: Config, *, is_folder_link: bool = False) -> Fault:
    """Returns the fault of a file that no type claims, or of a link to a folder that is not followed."""
    place = Place(path)
    folder = path.rpartition("/")[0]
    if is_folder_link:
        message = "this symbolic link or empty submodule is not followed, so nothing behind it is checked"
        return Fault(
            RULE.name,
            place,
            None,
            None,
            message,
            help="move the files here, check the submodule out, or list it under `exclude`",
        )
    globs = {fixed_folder(glob): glob for record_type in config.types.values() for glob in record_type.files}
    if folder in globs:
        help = f"records here match {quote(globs[folder])}; rename the file, or widen `files`"
    elif (near := nearest(folder, globs)) and (
        folder.startswith(near + "/") or nearest(folder.rpartition("/")[2], [near.rpartition("/")[2]])
    ):
        help = f"did you mean to put it in {quote(near + '/')}?"
    else:
        help = f"add a schema for its folder to {config.schema_folder}/, declare a type, or list it under `exclude`"
    return Fault(
        RULE.name, place, None, None, "no record type claims this file, so it is not checked", help=help
    )


def misnamed(path: str, *, is_record: bool) -> Fault:
    """Returns the fault of a file that lies among records, but is not named as they are.

    It is a warning unless its content is that of a record.
    """
    message = "this file lies among records, but is not named as they are, so it is not checked"
    help = "give it the extension of the records beside it, or list it under `exclude`"
    return Fault(
        RULE.name, Place(path), None, None, message, help=help, severity="" if is_record else WARNING
    )


def unread_document(path: str, suffixes: tuple[str, ...]) -> Fault:
    """Returns the fault of a file that `documents` asks for by an extension that no document has."""
    message = "`documents` names this file, but kbcheck does not read its format, so it is not checked"
    help = f"documents end in {join_words(map(quote, suffixes), 'or', 10)}; rename it, or narrow `documents`"
    return Fault(RULE.name, Place(path), None, None, message, help=help)


def taken(overlap: Overlap) -> Fault:
    """Returns the fault of a file that two types claim, and that only one checks."""
    winner, loser = quote(overlap.winner), quote(overlap.loser)
    message = f"the type {winner} takes this file, so it is not checked as {loser}, which claims it too"
    help = (
        "two types can share a file only if each has `records` under a key of its own; "
        "otherwise give them different `files`, or put the narrower one first"
    )
    return Fault(RULE.name, Place(overlap.path), None, overlap.loser, message, help=help)


def ignored_checks(path: str, used: str) -> Fault:
    """Returns the fault of a configuration that declares checks, and that another hides."""
    message = f"the types in [tool.kbcheck] are not checked, since {used} is read instead"
    return Fault(RULE.name, Place(path), None, None, message, help=f"move them to {used}, or delete them")
