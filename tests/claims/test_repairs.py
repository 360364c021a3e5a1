"""`kbcheck work` repairs the quotations of a sentence that has been reworded."""

import pytest

PAGE = "docs/a.md"
TEXT = "# Racks\n\nOne card draws 450 W, so eight of them draw 3.6 kW.\n\nA spare fan takes 12 W at most.\n"
WORKING = (
    '"One card draws {card}, so eight of them draw {rack}"  # the rack\n"fan takes {fan} at most"\n'
    "card, fan assumed\nrack = 8 * card\n"
)


@pytest.fixture
def worked(repo):
    repo.write(PAGE, TEXT)
    repo.write(PAGE + ".work", WORKING)
    repo.commit()
    return repo


@pytest.mark.parametrize(
    "reworded",
    [
        "A single card needs 450 W, and eight need 3.6 kW.",
        "Eight cards draw 3.6 kW, since one draws 450 W.",
        "One card draws 450 W. A tray has eight, which together draw 3.6 kW.",
        "One card draws 450 W, so eight of them draw 3.6 kW. Elsewhere, One card draws 300 W, so eight of them draw 2.4 kW.",
    ],
)
def test_a_reworded_sentence_keeps_its_names_and_equations(worked, reworded):
    worked.edit(PAGE, "One card draws 450 W, so eight of them draw 3.6 kW.", reworded)
    assert worked.only()["command"] == "kbcheck work"
    worked.run("work", PAGE)
    report = worked.report("--since", "main")
    assert (report["findings"], report["review"]["loosenings"]) == ([], [])
    assert "# the rack" in worked.read(PAGE + ".work")
    worked.edit(PAGE, "3.6 kW", "3.9 kW")
    assert "3.9 kW" in [worked.underlined(each) for each in worked.findings()]


@pytest.mark.parametrize("reworded", ["A blower needs 14 W.", "Pumps need 12 W; blowers need 12 W."])
def test_a_hole_stays_where_no_one_figure_can_be_meant(worked, reworded):
    worked.edit(PAGE, "A spare fan takes 12 W at most.", reworded)
    assert worked.only()["command"] == ""
    assert "could not be repaired" in worked.run("work", PAGE).out
    assert '"fan takes {fan} at most"' in worked.read(PAGE + ".work")


def test_a_rewording_that_is_committed_is_repaired_too(worked):
    worked.edit(PAGE, "A spare fan takes", "Each spare blower needs")
    worked.commit()
    worked.run("work", PAGE)
    assert worked.findings() == []


def test_new_working_for_different_parts_of_a_document_merges(worked):
    for branch, old, new in (
        ("a", "# Racks\n", "# Racks\n\nA rail holds 30 kg.\n"),
        ("b", "most.\n", "most.\n\nA door holds 9 kg.\n"),
    ):
        worked.git("checkout", "-qb", branch, "main")
        worked.edit(PAGE, old, new)
        worked.run("work", PAGE)
        worked.commit()
    worked.git("merge", "-q", "--no-edit", "a")
    assert worked.findings() == []
    assert worked.read(PAGE + ".work").count("holds {") == 2
