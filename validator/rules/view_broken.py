"""The rule about views that cannot be worked out. The check of `view-stale` finds its faults."""

from validator.model import ERROR
from validator.rules import view_stale
from validator.rules.base import NAMES, TEXT, Rule

RULE = Rule(
    view_stale.BROKEN,
    ERROR,
    "A view's comment cannot be worked out.",
    "A statement cannot be read, names a type or a field that does not exist, or uses `today()`. Or the table has a "
    "column of your own, and its rows cannot be told apart. `kbcheck refresh` leaves such a view alone.",
    failing=view_stale.PARTS | view_stale.table("| [[acme-q9]] | 192 GB |\n", "vram_bg"),
    passing=view_stale.PARTS | view_stale.WHOLE,
    needs=(NAMES,),
    read=view_stale.read,
    check=view_stale.check,
    has_work=view_stale.has_work,
    reads_others=True,
    value_is=TEXT,
    rank=lambda _: None,
)
