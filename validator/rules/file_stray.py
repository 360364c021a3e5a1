"""The rule about files among the data that no type claims."""

import re

from validator.config.definitions import Config
from validator.config.globs import fixed_folder
from validator.model import ERROR, WARNING, Fault, Place, nearest, quote
from validator.rules.base import Rule, example

# What a record's name may look like, short of being right. `README` and `LICENSE` are in capitals.
_MISNAMED = re.compile(
    r"[^.A-Z][^.]*|.*\.(?:[ymal]{2,5}|[json]{2,5}|json\w|toml|xml)\s*|.*\.(?:ya?ml|json)\W.*", re.DOTALL
)
_NO_RECORD = (".js", ".so", ".ml", ".bak", ".orig", ".rej", ".swp", ".tmp", ".license", ".dist", "~")

RULE = Rule(
    "file-stray",
    ERROR,
    "A record-like file lies among the data, but no type claims it.",
    "A JSON, YAML or TOML file in a misspelt folder, in a subfolder or with the wrong extension would "
    "otherwise pass unchecked. One whose name only looks like a record's is a warning. "
    "Move it, give its folder a schema or a type, or list it under `exclude`.",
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


def may_be_misnamed(path: str) -> bool:
    """Says whether a file's name looks like a record's with a wrong or missing extension."""
    return bool(_MISNAMED.fullmatch(path.rpartition("/")[2])) and not path.endswith(_NO_RECORD)


def misnamed(path: str, config: Config) -> Fault:
    """Returns the warning for a file that lies among records, but is not named as they are."""
    message = "this file lies among records, but is not named as they are, so it is not checked"
    return fault(path, config)._replace(message=message, severity=WARNING)
