import pytest

from validator import api


def test_a_table_fits_the_terminal(kilns, monkeypatch):
    kilns.kiln("ash", volume=50, maker="a maker whose name is far too long for one line")
    monkeypatch.setenv("COLUMNS", "36")
    result = kilns.run(
        "query", 'all("kiln")', "--show", "record", "--show", "volume", "--show", "maker", "--limit", 1
    )
    assert result.out.splitlines() == [
        "record  volume  maker",
        "ash         50  a maker whose name",
        "                is far too long for",
        "                one line",
    ]


def test_a_join_in_json_and_through_the_api(kilns):
    show = ["record", "least=min(referrers().price)", "offers=referrers()"]
    rows = api.query(kilns.root, 'all("kiln")[volume > 40]', show=show, order="least descending")
    assert rows[1] == {"record": "ash", "least": 900, "offers": ["ash-new", "ash-used"]}
    arguments = (f"--show={each}" for each in show)
    result = kilns.run(
        "query", 'all("kiln")[volume > 40]', *arguments, "--order=least descending", "--format=json"
    )
    assert result.json == rows


def test_groups_show_their_counts(kilns):
    assert api.query(kilns.root, 'group(all("kiln"), maker)') == [
        {"key": "Orr", "count": 2},
        {"key": "Pike", "count": 1},
    ]


def test_csv_holds_no_formula(kilns):
    kilns.kiln("ash", volume=-5, maker="=1+1")
    result = kilns.run("query", 'all("kiln")', "--show=volume", "--show=maker", "--show=heat", "--format=csv")
    assert result.out.splitlines()[:2] == ["volume,maker,heat", "-5,'=1+1,"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (['all("kiln")', "--show", "volme"], "did you mean `volume`"),
        (['all("klin")'], "did you mean `kiln`"),
        (['all("kiln").volume'], "the rows must be records"),
        (['all("kiln")', "--order", "volume +"], "in `volume +`"),
    ],
)
def test_a_broken_query(kilns, arguments, message):
    result = kilns.run("query", *arguments)
    assert result.status == 2 and message in result.err


def test_calc_follows_references(kilns):
    assert kilns.run("calc", "--record", "ash", "len(referrers())").out == "2\n"
    assert kilns.run("calc", 'len(all("kiln")[len(referrers()) > 0])').out == "2\n"
