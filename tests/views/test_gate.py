import pytest

from tests.views.kilns import PAGE

SIZES = 'rows = all("kiln"); [Kiln] = record; [Size] = volume; order = volume'
SINCE = ("--since", "main")


@pytest.fixture
def gated(kilns):
    kilns.view(
        SIZES,
        "| Kiln | Size | Remark |",
        "| [[cedar]] | 30 | |",
        "| [[ash]] | 50 | slow |",
        "| [[birch]] | 70 | |",
    )
    kilns.write("docs/count.md", "There are 3 kilns.\n")
    kilns.write("docs/count.md.work", '"are {n} kilns"\nn = len(all("kiln"))\n')
    kilns.start()
    assert kilns.rules() == []
    return kilns


def test_a_new_record_is_a_warning_that_nothing_hides(gated):
    gated.kiln("dune", volume=10)
    assert gated.rules() == gated.rules(*SINCE) == ["view-stale", "view-stale"]
    assert gated.run("check", *SINCE).status == 0
    gated.commit()
    gated.kiln("elm", volume=10)
    assert gated.rules(*SINCE) == ["view-stale", "view-stale"]
    assert gated.report(*SINCE)["review"]["views"][0]["message"] == "a refresh will add 2 rows (dune and elm)"


def test_a_deleted_record_leaves_no_broken_link(gated):
    (gated.root / "kilns/cedar.json").unlink()
    assert gated.rules(*SINCE) == ["view-stale", "view-stale"]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (PAGE, "| 70 |", "| 75 |"),
        (PAGE, "| [[cedar]] | 30 | |\n", ""),
        (PAGE, "order = volume", "order = volume descending"),
        ("docs/count.md", "3 kilns", "4 kilns"),
        ("docs/count.md.work", 'all("kiln")', "all()"),
    ],
)
def test_a_false_edit_fails(gated, path, old, new):
    gated.edit(path, old, new)
    assert gated.rules(*SINCE) == gated.rules("--tracked") == ["view-edited"]


def test_the_writers_own_words_may_change_in_a_stale_view(gated):
    gated.kiln("dune", volume=10)
    gated.edit(PAGE, "slow", "quick")
    gated.edit("docs/count.md", "kilns.", "kilns in all.")
    assert gated.rules(*SINCE) == ["view-stale", "view-stale"]


def test_a_rename_is_no_edit(gated):
    gated.kiln("dune", volume=10)
    gated.commit()
    assert gated.run("rename", "ash", "alder").status == 0
    assert "| [[alder]] | 50 | slow |" in gated.read(PAGE)
    report = gated.report(*SINCE)
    assert report["summary"]["errors"] == 0 and report["review"]["loosenings"] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (f"<!-- kbcheck: {SIZES} -->", "", "drops the comment of a view"),
        ("[Size] = volume; ", "", "no longer computes the column `Size`"),
        ("; order = volume", "; order = volume; limit = 3", None),
        ('all("kiln")', "written", "drops or edits"),
    ],
)
def test_loosening(gated, old, new, message):
    gated.edit(PAGE, old, new)
    found = [each["message"] for each in gated.report(*SINCE)["review"]["loosenings"]]
    assert len(found) == bool(message) and all(message in each for each in found)


def test_quotes_and_claims_list_the_cells(gated):
    assert [each["text"] for each in gated.run("quotes", "birch", "--format", "json").json["quotes"]] == [
        "70"
    ]
    assert gated.run("claims", PAGE, "--format", "json").json["summary"] == {
        "holds": 4,
        "fails": 0,
        "unchecked": 0,
    }
