"""The records around one record: those that point at it, that it points at, and that its text names."""

import re
from collections import defaultdict
from collections.abc import Iterator

from validator.config.definitions import RefField
from validator.items import Item, Stage, strings
from validator.kb import reads, usage
from validator.kb.snapshot import Snapshot
from validator.model import FieldPath
from validator.refs.names import FORCED, ID, WRONG_TYPE, Resolution

_ID_LIKE = re.compile(r"(?<![\w./-])[a-z0-9]++(?:-[a-z0-9]++)++(?![\w/])")
# These say how weights are packaged or tuned, and leave their size as it is.
_PACKAGING = re.compile(
    r"(?i)[-_ ](?:hf|gguf|awq|gptq|instruct|chat|it|(?:mx|nv)?fp[0-9]+|bf16|int[48]|i?q[0-9]\w*)$"
)


def _target(resolution: Resolution) -> str:
    return resolution.records[0].address if resolution.kind in (ID, FORCED, WRONG_TYPE) else ""


def _by_value(kb: Snapshot) -> dict[tuple[str, str], dict[str, list[Item]]]:
    kb.prepare(Stage.TIES, kb.records)
    found: dict[tuple[str, str], dict[str, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for item in kb.records:
        for name, values in kb.ties(item).refs.items():
            holders = found[item.type, name]
            for value in values:
                holders[value].append(item)
    return found


def field_references(kb: Snapshot) -> Iterator[tuple[RefField, dict[str, list[Item]]]]:
    """Yields each reference field, with the records that have each of its values. Most values recur."""
    for (type_name, name), holders in kb.shared(_by_value).items():
        yield kb.config.types[type_name].refs[name], holders


def referrers_by_field(kb: Snapshot) -> dict[str, list[Item]]:
    """Returns the records whose fields point at each record, by its address. One may come twice, or be itself."""
    found: dict[str, list[Item]] = defaultdict(list)
    for field, holders in field_references(kb):
        for value, items in holders.items():
            found[_target(usage.resolve_field(kb, value, field))] += items
    found.pop("", None)
    return dict(found)


def referrers(kb: Snapshot) -> dict[str, list[Item]]:
    """Returns the other records and documents that point at each record, by its address.

    A name that can only mean one record points at it, although it has a finding of its own.
    """
    kb.prepare(Stage.TIES, kb.items)
    linking = [item for item in kb.items if kb.ties(item).may_have_links]
    kb.prepare(Stage.FACTS, linking)
    found = {address: list(items) for address, items in kb.shared(referrers_by_field).items()}
    for item in linking:
        for use in usage.text_uses(kb, item):
            if (address := _target(use.resolution)) and not use.is_computed:
                found.setdefault(address, []).append(kb.owner_of(item))
    order = {item.address: index for index, item in enumerate(kb.items)}
    indices = (
        (address, {order[item.address] for item in items} - {order[address]})
        for address, items in found.items()
    )
    return {address: [kb.items[index] for index in sorted(own)] for address, own in indices if own}


def referents(kb: Snapshot, item: Item) -> list[Item]:
    """Returns the other records that an item's reference fields point at."""
    found = (r.records[0] for r in usage.field_resolutions(kb, item) if r.kind == ID)
    return list({record.address: record for record in found if record.address != item.address}.values())


def id_like_words(texts: list[tuple[FieldPath, str]]) -> list[str]:
    """Returns the words in a record's texts that could be ids."""
    words = " ".join([text for _, text in texts if " " in text]).split(" ")
    return sorted(set(_ID_LIKE.findall(" ".join([word for word in words if "-" in word]))))


def may_mention(kb: Snapshot, item: Item) -> bool:
    """Says at a glance whether `mentioned` may give a record."""
    facts = kb.facts(item)
    has_links = facts.links or facts.file_links or facts.code_links or facts.formula_reads
    return bool(has_links) or not kb.names.all_ids.isdisjoint(facts.id_like)


def mentioned(kb: Snapshot, item: Item) -> list[Item]:
    """Returns the other records that an item's text links to, or names by their ids."""
    linked = (
        use.target for use in usage.text_uses(kb, item) if use.is_link and use.target and use.target.type
    )
    words = (
        kb.facts(item).id_like if kb.config.reads_mentions else id_like_words(strings(kb.load(item.address)))
    )
    ids = sorted(kb.names.all_ids.intersection(words))
    written = (record for word in ids for record in kb.names.with_id(word, kb.names.all_types))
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
