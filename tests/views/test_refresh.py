import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.views.kilns import PAGE, Kilns
from validator import api

SIZES = 'rows = all("kiln"); [Kiln] = record; [Size] = volume; order = volume descending'
CHEAPEST = """
rows = all("kiln")[volume >= 40]
offer = sort(referrers()[type == "offer" and kiln == outer.id], price)[0]
[No] = rank; [Kiln] = record; [Price] = offer.price
[Glaze] = heat >= 1200 and "Y" or "-"
order = [Price] descending
"""


def test_rows_follow_the_records_and_keep_the_writers_cells(kilns):
    header = "| No | Kiln | Price | Glaze | Remark |"
    kilns.view(
        CHEAPEST, header, "| 1 | [[ash]] | **$1,150** | Y | slow |", "| 2 | [[cedar]] | $5 | - | small |"
    )
    assert kilns.only("--select", "view")["message"].endswith(
        "add 1 row (birch), remove 1 row (cedar) and rewrite 3 cells"
    )
    assert "removed: | 2 | [[cedar]] | $5 | - | small |" in kilns.run("refresh", "--diff").err
    assert kilns.refreshed() == [
        "| 1 | [[birch]] | $2,400.5 | Y | |",
        "| 2 | [[ash]] | **$900** | - | slow |",
    ]


@pytest.mark.parametrize(
    ("statements", "header", "rows"),
    [
        (
            'rows = group(all("kiln"), maker); [Maker] = key; [Kilns] = len(members)',
            "| Maker | Kilns |",
            ["| Orr | 2 |", "| Pike | 1 |"],
        ),
        (
            'rows = all("kiln"); [Id] = id; [Heat] = heat; [Half] = heat / 2; order = heat descending; limit = 3',
            "| Id | Heat | Half |",
            ["| birch | 1300 | 650 |", "| ash | 1100 | 550 |", "| cedar | — | — |"],
        ),
        (
            'rows = all("kiln")[volume > 60]; [Kiln] = record; [Big] = volume > 60; [Tiny] = 1 / volume / 1000',
            "| Kiln | Big | Tiny |",
            ["| [Birch](../kilns/birch.json) | yes | 0.00001 |"],
        ),
    ],
)
def test_an_empty_table_is_filled(kilns, statements, header, rows):
    kilns.view(statements, header)
    assert kilns.refreshed() == rows


def test_a_list(kilns):
    kilns.write(
        PAGE, '<!-- kbcheck: rows = all("kiln")[has(heat)]; item = join(": ", name, heat) -->\nEnd.\n'
    )
    assert kilns.refreshed() == ["- Ash: 1100", "- Birch: 1300", "", "End."]


def test_written_rows_stay_and_totals_come_last(kilns):
    kilns.view(
        "rows = written; [Size] = volume",
        "| Kiln | Size |",
        "| Cedar | 1 |",
        "| Total | 80 |",
        "| [[ash]] | 5 |",
    )
    assert kilns.refreshed() == ["| Cedar | 30 |", "| [[ash]] | 50 |", "| Total | 80 |"]


def test_record_text_stays_text(kilns):
    kilns.kiln("ash", volume=50, maker="a | b\n--> <img src=x> **c** [[birch]]")
    kilns.view('rows = all("kiln")[id == "ash"]; [Maker] = maker', "| Maker |")
    assert kilns.refreshed() == [r"| a \| b --\> \<img src=x\> \*\*c\*\* \[\[birch\]\] |"]


def test_line_ends_and_encoding_stay(kilns):
    kilns.view(SIZES, "| Kiln | Size |", "| [[ash]] | 50 |")
    kilns.write(PAGE, kilns.read(PAGE).replace("\n", "\r\n").encode("utf-16"))
    assert kilns.run("refresh").status == 0
    text = (kilns.root / PAGE).read_bytes().decode("utf-16")
    assert text.endswith("| [[birch]] | 70 |\r\n| [[ash]] | 50 |\r\n| [[cedar]] | 30 |\r\n")


def test_a_view_in_a_record(kilns):
    kilns.kiln(
        "ash", volume=50, notes=f"<!-- kbcheck: {SIZES}; limit = 1 -->\n\n| Kiln | Size |\n|---|---|\n"
    )
    assert kilns.run("refresh").status == 0
    assert kilns.load("kilns/ash.json")["notes"].endswith("| [Birch](birch.json) | 70 |\n")


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ('rows = all("kiln")[volumme > 1]; [Kiln] = record', "did you mean `volume`"),
        ('rows = all("klin"); [Kiln] = record', "there is no type `klin`"),
        ('rows = all("kiln"); [Kiln] = maker', "cannot stay with their rows"),
        ('rows = all("kiln"); [Kiln] = record; a = b; b = a', "needs its own value"),
        ('rows = all("kiln"); [Kiln] = record; order = today()', "`today()`"),
        ('rows = all("kiln"); [Kiln] = record; limit = few', "whole number"),
    ],
)
def test_a_broken_view_is_left_alone(kilns, statements, message):
    kilns.view(statements, "| Kiln | Remark |", "| [[ash]] | slow |")
    before, finding = kilns.snapshot(), kilns.only()
    assert finding["rule"] == "view-broken" and message in finding["message"]
    assert kilns.run("refresh").status == 1 and kilns.snapshot() == before


def test_an_unreadable_record_loses_no_row(kilns):
    kilns.view(SIZES, "| Kiln | Size | Remark |", "| [[ash]] | 50 | slow |")
    kilns.write("kilns/ash.json", "{")
    before = kilns.snapshot()
    assert "kilns/ash.json cannot be read" in kilns.run("refresh").out and kilns.snapshot() == before


def test_counts_in_prose(kilns):
    kilns.write(PAGE, "This page lists 1 kilns and 2 offers.\n")
    kilns.write(
        f"{PAGE}.work", '"lists {k} kilns and {n} offers"\nk = len(all("kiln"))\nn = len(all("offer"))\n'
    )
    assert kilns.rules() == ["view-stale", "view-stale"]
    assert kilns.run("refresh", "--format", "json").json["summary"]["refreshed"] == 2
    assert kilns.read(PAGE) == "This page lists 3 kilns and 3 offers.\n"


def test_the_api_writes_only_when_asked(kilns):
    kilns.view(SIZES, "| Kiln | Size |")
    plan = api.plan_refresh(kilns.root)
    assert plan.views[0].added == ("birch", "ash", "cedar") and kilns.rules() == ["view-stale"]
    plan.apply()
    assert kilns.rules() == []


_KILN = st.fixed_dictionaries(
    {},
    optional={
        "name": st.text("ab |*_[]<>\\`$-#&\n1", max_size=6),
        "volume": st.one_of(st.integers(-5, 2000), st.integers(1, 9999).map(lambda number: number / 100)),
        "maker": st.sampled_from(["Orr", "Total", "-", "a|b", "1. x", ""]),
    },
)
_KILNS = st.dictionaries(st.sampled_from(["ash", "birch", "cedar", "dune", "elm"]), _KILN, max_size=5)


@settings(max_examples=40)
@given(_KILNS, _KILNS)
def test_after_any_change_a_refresh_holds_and_keeps_the_remarks(before, after):
    with tempfile.TemporaryDirectory() as folder:
        kb = Kilns(Path(folder))
        kb.kiln("zed", name="Zed", volume=1, maker="Orr")
        kb.write(
            PAGE,
            f"<!-- kbcheck: {SIZES}; [No] = rank; [Id] = id; [Third] = volume / 3; [Maker] = maker -->\n\n"
            "| No | Kiln | Id | Size | Third | Maker | Remark |\n|---|---|---|---|---|---|---|\n\n"
            '<!-- kbcheck: rows = group(all("kiln"), maker); item = join(" ", key, members) -->\n',
        )
        for record_id, fields in before.items():
            kb.kiln(record_id, **fields)
        api.plan_refresh(folder, cache=False).apply()
        lines = kb.read(PAGE).split("\n")
        remarks = {name: f"| on {name} |" for name in before}
        for name, remark in remarks.items():
            lines = [line.removesuffix("| |") + remark if f" | {name} | " in line else line for line in lines]
        kb.write(PAGE, "\n".join(lines))

        for record_id in before:
            (kb.root / f"kilns/{record_id}.json").unlink()
        for record_id, fields in after.items():
            kb.kiln(record_id, **fields)
        plan = api.plan_refresh(folder, cache=False)
        plan.apply()

        assert not plan.left and not api.check(folder, select="view", cache=False).findings
        assert not api.plan_refresh(folder, cache=False).changes
        removed = " ".join(row for view in plan.views for row in view.removed)
        for name, remark in remarks.items():
            own = [line for line in kb.read(PAGE).split("\n") if f" | {name} | " in line]
            assert own[0].endswith(remark) if name in after else f"on {name}" in removed


@pytest.mark.parametrize(
    ("suffix", "opening", "indent", "closing"),
    [("yaml", "id: a\nnotes: |\n", "  ", "size: 1\n"), ("toml", 'id = "a"\nnotes = """\n', "", '"""\n')],
)
@pytest.mark.parametrize("rows", [[], ["| [[cedar]] | 3 |", "| [[ash]] | 50 |"]])
def test_a_view_in_a_text_of_several_lines(kilns, suffix, opening, indent, closing, rows):
    kilns.write("kbcheck.toml", kilns.read("kbcheck.toml") + f'[types.note]\nfiles = "notes/*.{suffix}"\n')
    lines = [f"<!-- kbcheck: {SIZES} -->", "", "| Kiln | Size |", "|---|---|", *rows]
    kilns.write(f"notes/a.{suffix}", opening + "".join(f"{indent}{line}\n" for line in lines) + closing)
    assert kilns.run("refresh").status == 0 and kilns.rules() == []
    assert kilns.read(f"notes/a.{suffix}").endswith(f"| 30 |\n{closing}")


def test_a_slip_in_a_written_row_erases_nothing(kilns):
    kilns.view("rows = written; [Size] = volume", "| Kiln | Size |", "| Ceder | 30 |", "| Planned | — |")
    assert kilns.only()["message"].endswith("the row `Ceder` names no one record")
    assert kilns.run("refresh").status == 1 and "| Ceder | 30 |" in kilns.read(PAGE)
