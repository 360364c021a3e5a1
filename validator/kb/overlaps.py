"""Finds the files that two types claim, where one of them loses its checks by no evident choice."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from validator.config.definitions import Config, RecordType
from validator.config.globs import examples, fixed_folder
from validator.kb.layout import Layout, claims

# The name of a type, and one of its globs.
Owner = tuple[str, str]


class Overlap(NamedTuple):
    """A file that the type `loser` claims, and that is checked as one of the type `winner` alone."""

    path: str
    winner: str
    loser: str


def _can_share(kind: RecordType, other: RecordType) -> bool:
    """Says whether one file is read for both types, which it is if they keep their records under different keys."""
    return kind is other or bool(kind.records and other.records and kind.holder != other.holder)


def _covers(wide: str, narrow: str) -> bool:
    """Says whether one glob matches all that another does, leaving extensions aside."""
    wide, narrow = (re.sub(r"\.[^./]*$", "", glob) + ".yaml" for glob in (wide, narrow))
    return all(claims(wide, path) for path in examples(narrow))


def _is_a_choice(config: Config, winner: Owner, loser: Owner, *, has_files: bool) -> bool:
    """Says whether the first of two globs is evidently there to take its files out of the second."""
    (winning_type, winning_glob), (losing_type, losing_glob) = winner, loser
    if _covers(winning_glob, losing_glob):
        return False
    is_narrower = _covers(losing_glob, winning_glob)
    if bool(config.types[winning_type].records) == bool(config.types[losing_type].records):
        return is_narrower or has_files
    # A file may well be meant both as one record and as the holder of others.
    return is_narrower and has_files


def _may_meet(glob: str, other: str) -> bool:
    outer, inner = sorted(map(fixed_folder, (glob, other)), key=len)
    return not outer or f"{inner}/".startswith(f"{outer}/")


def overlaps(
    config: Config, layout: Layout, paths: Collection[str], used: Collection[Owner]
) -> Iterator[Overlap]:
    """Yields each file that one of the user's types loses to another. `used` are the globs that got a file."""
    for position, loser in enumerate(layout.owners):
        name, glob = loser
        kind = config.types[name]
        rivals = {
            (other, other_glob)
            for other, other_glob in layout.owners[:position]
            if kind.is_users
            and _may_meet(glob, other_glob)
            and not _can_share(kind, config.types[other])
            and not _is_a_choice(config, (other, other_glob), loser, has_files=loser in used)
        }
        if not rivals:
            continue
        for path in paths:
            if claims(glob, path) and (winner := layout.owner(path)) and winner in rivals:
                yield Overlap(path, winner[0], name)
