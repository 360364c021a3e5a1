"""Record text comes from strangers. Wherever it is written, it stays text."""

import json
import re
from typing import Any

# Controls, line separators, direction overrides, zero-width characters and stray surrogates.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_MARKDOWN = re.compile(r"[\\`*\[\]|~$@<>&]|(?<![^\W_])_|_(?![^\W_])|#(?=\S)|:(?=[^\s0-9])|(?<=www)\.|^[-=+#]")
# What a code span shows as it is, in a table too, and what no program that reads the source takes for markup.
_TAME = re.compile(r"(?!.*(?:\]\(|://|#\[))[^\s`|<>@\\&!](?:[^`|<>@\\&!]*[^\s`|<>@\\&!])?")


def _spell_out(match: re.Match[str]) -> str:
    return match.group().encode("unicode_escape").decode()


def _entity(match: re.Match[str]) -> str:
    entity = f"&#{ord(match.group())};"
    # GitHub finds mentions and links after it has decoded entities, so those get a word joiner too.
    return f"{entity}&#8288;" if match.group() in "@:." else entity


def plain(text: str) -> str:
    """Returns a text as one line that neither a terminal nor a CI runner takes for a command."""
    text = _UNSAFE.sub(_spell_out, text).replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    return re.sub(r"^(\s*)::", r"\1\\::", text) if "::" in text else text


def visible(text: str) -> str:
    """Returns a text with its line breaks and tabs kept, and with all else that does not show spelled out."""
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda found: found[0] if found[0] in "\t\r\n" else _spell_out(found), text)


def markdown(text: str) -> str:
    """Returns a text escaped for Markdown, so that nothing in it is markup, a link or a mention."""
    return _MARKDOWN.sub(_entity, _UNSAFE.sub(_spell_out, text))


def markdown_code(text: str) -> str:
    """Returns a text as Markdown code: in backticks where that is safe, and otherwise escaped in `<code>`."""
    if _TAME.fullmatch(text) and not _UNSAFE.search(text):
        return f"`{text}`"
    return f"<code>{markdown(text)}</code>"


def markdown_message(text: str) -> str:
    """Returns a message escaped for Markdown, with what stands between its backticks as code."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        return markdown(text)
    return "".join(markdown_code(part) if index % 2 else markdown(part) for index, part in enumerate(parts))


def dump_json(value: Any) -> str:
    """Returns a value as JSON that ends in a line break, and in which a CI runner finds no command."""
    text = json.dumps(value, indent=2) if _is_small(value) else _one_item_a_line(value)
    return text.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[") + "\n"


def _is_small(value: Any) -> bool:
    return not isinstance(value, dict) or all(
        not isinstance(item, list) or len(item) < 1000 for item in value.values()
    )


def _one_item_a_line(value: dict[str, Any]) -> str:
    """Returns JSON with each item of a list on one line. Python indents JSON ten times as slowly as it writes it."""
    members = []
    for key, item in value.items():
        if item and isinstance(item, list):
            text = "[\n    " + ",\n    ".join(map(json.dumps, item)) + "\n  ]"
        else:
            text = json.dumps(item)
        members.append(f"  {json.dumps(key)}: {text}")
    return "{\n" + ",\n".join(members) + "\n}"
