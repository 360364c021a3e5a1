"""The records around one record: those that point at it, that it points at, and that its text names."""

import re
from typing import Any

from validator.items import Item, Stage, strings
from validator.kb import reads, usage
from validator.kb.snapshot import Snapshot
from validator.refs.names import FORCED, ID, WRONG_TYPE, Resolution

_ID_LIKE = re.compile(r"(?<![\w./-])[a-z0-9]++(?:-[a-z0-9]++)++(?![\w/])")
# These say how weights are packaged or tuned, and leave their size as it is.
_PACKAGING = re.compile(
    r"(?i)[-_ ](?:hf|gguf|awq|gptq|instruct|chat|it|(?:mx|nv)?fp[0-9]+|bf16|int[48]|i?q[0-9]\w*)$"
)


def _target(resolution: Resolution) -> str:
    return resolution.records[0].address if resolution.kind in (ID, FORCED, WRONG_TYPE) else ""


def referrers(kb: Snapshot) -> dict[str, list[Item]]:
    """Returns the records and documents that point at each record, by its address.

    A name that can only mean one record points at it, although it has a finding of its own.
    """
    kb.prepare(Stage.FACTS, kb.items)
    found: dict[str, dict[str, Item]] = {}
    # Most values recur, and each is resolved once.
    targets: dict[tuple[str, str], dict[str, str]] = {}
    for item in kb.items:
        addresses = [_target(use.resolution) for use in usage.text_uses(kb, item) if not use.is_computed]
        for name, values in kb.facts(item).refs.items():
            known = targets.setdefault((item.type, name), {})
            for value in values:
                if value not in known:
                    known[value] = _target(
                        usage.resolve_field(kb, value, kb.config.types[item.type].refs[name])
                    )
                addresses.append(known[value])
        owner = kb.owner_of(item)
        for address in addresses:
            if address and address != owner.address:
                found.setdefault(address, {})[owner.address] = owner
    return {address: list(items.values()) for address, items in found.items()}


def referents(kb: Snapshot, item: Item) -> list[Item]:
    """Returns the other records that an item's reference fields point at."""
    found = (r.records[0] for r in usage.field_resolutions(kb, item) if r.kind == ID)
    return list({record.address: record for record in found if record.address != item.address}.values())


def id_like_words(fields: dict[str, Any]) -> list[str]:
    """Returns the words in a record's texts that could be ids."""
    texts = (text for _, text in strings(fields) if " " in text)
    return sorted({word for text in texts for word in _ID_LIKE.findall(text)})


def mentioned(kb: Snapshot, item: Item) -> list[Item]:
    """Returns the other records that an item's text links to, or names by their ids."""
    linked = (
        use.target for use in usage.text_uses(kb, item) if use.is_link and use.target and use.target.type
    )
    words = kb.facts(item).id_like if kb.config.reads_mentions else id_like_words(kb.load(item.address))
    written = (record for word in words for record in kb.names.with_id(word, kb.names.all_types))
    return list(
        {record.address: record for record in (*linked, *written) if record.address != item.address}.values()
    )


def named(kb: Snapshot, text: str, type_name: str) -> Item | None:
    """Returns the one record of a type that a text names, or None.

    What only describes the packaging is dropped, so `meta-llama/Llama-2-7b-hf (FP16)` names llama-2-7b.
    """
    name, shorter = "", text[:200].partition("(")[0].rpartition("/")[2].strip()
    while shorter != name and type_name in kb.config.types:
        name, shorter = shorter, _PACKAGING.sub("", shorter)
        kind, records, _ = kb.names.resolve(name, (type_name,))
        if kind in (ID, FORCED):
            return records[0]
    return None


def in_order_of_id(kb: Snapshot, type_name: str) -> list[Item]:
    """Returns the records of one type, or with "" those of all."""
    reads.note(*((reads.TYPE, type_name) if type_name else reads.EVERYTHING))
    records = (item for item in kb.records if type_name in ("", item.type))
    return sorted(records, key=lambda item: (item.id.casefold(), item.id, item.type))
