from validator.kb.source import Source
from validator.model import WARNING
from validator.rules.base import TEXT, Rule, Tally
from validator.rules.prose import tally_judgement


def _read(source: Source, tally: Tally) -> None:
    if not any(page.tables for _, page in source.pages):
        return
    from validator.claims.tables.formulas import Budget
    from validator.claims.tables.grid import grids
    from validator.claims.tables.reader import worked_cells

    budget, help = Budget(), "correct this cell or another of its row"
    for at, page in tally.pages(source):
        for cell in (cell for grid in grids(page) for cell in worked_cells(grid, budget)):
            tally_judgement(RULE.name, source, at, page, cell.judgement, tally, help)


def _table(last: str) -> dict[str, str]:
    rows = f"| a | 210 | 400 | 52.5% |\n| b | 300 | 400 | 75% |\n| c | 90 | 120 | 75% |\n| d | 130 | 200 | {last} |\n"
    return {
        "docs/runs.md": "| Run | Measured | Peak | Efficiency |\n|---|---|---|---|\n" + rows,
        "data/engines/vllm.yaml": "id: vllm\n",
    }


RULE = Rule(
    "claim-table",
    WARNING,
    "A cell breaks the formula that its column or total row follows.",
    "A column may be a product, ratio, share, sum, difference or change of others, or relative to a "
    "baseline row. A row fails if it breaks a formula that three other rows fit, and that none "
    "contradicts. A row headed `Total` is the sum of those above it.",
    failing=_table("56%"),
    passing=_table("65%"),
    read=_read,
    value_is=TEXT,
    reads="cell",
    rank=lambda _: 0,
)
