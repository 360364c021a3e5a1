"""What `fix-figures` leaves for a person, once an input of some working is corrected."""

import pytest

INPUT = "One card holds 48 GB.\n\n"
WORKING = '"One card holds {card}"\ncard assumed\n'


def corrected(kb, sentence, working, new="64 GB", options=()):
    """Returns the sentence once the card's size is corrected and carried through, and the reasons for what is left."""
    kb.write("docs/a.md", f"{INPUT}{sentence}\n")
    kb.write("docs/a.md.work", WORKING + working)
    kb.git("init", "-q")
    kb.commit()
    kb.edit("docs/a.md", "holds 48 GB", f"holds {new}")
    left = kb.run("fix-figures", "--format", "json", *options).json["left"]
    return kb.read("docs/a.md").split("\n")[2], " ".join(each["reason"] for each in left)


PAIR = '"pair has {pair}"\npair = 2 * card\n'


@pytest.mark.parametrize(
    ("sentence", "working", "reason"),
    [
        ('We read "a pair has 96 GB" there.', PAIR, "quotation"),
        ("The datasheet says a pair has 96 GB.", PAIR, "what a source gives"),
        ("The chip's overview states Link pair has 96 GB.", PAIR, "what a source gives"),
        ("A pair has at most 96 GB.", PAIR, "bound"),
        ("That leaves 12 GB to spare.", '"leaves {spare} to"\nspare = 60 GB - card\n', "pass zero"),
        ("The other is 1.25x larger.", '"is {gain} larger"\ngain = 60 GB / card\n', "pass one"),
        ("A pair has 96 GB, which fits in 100 GB.", PAIR, "its order against `100 GB`"),
        (
            "At 48 GB a tray has 7,900 GB.",
            '"At {card} a tray has {tray}"\ntray = 8 * card\n',
            "`7,900 GB` in its sentence",
        ),
        ("A pair has 96 GB.", PAIR + "pair = card + 48 GB\n", "no longer agree"),
        ("So 2 x 48 GB = 96 GB in all.", '"= {pair} in all"\npair = 2 * card\n', "would become false"),
        (
            "A pair has 96 GB and a tray 790 GB.",
            PAIR + '"a tray {tray}"\ntray = 8 * pair\n',
            "`790 GB` in its sentence is left",
        ),
        (
            "A pair has 96 GB, a tray 768 GB and a rack 7,900 GB.",
            PAIR + '"a tray {tray} and a rack {rack}"\ntray = 8 * pair\nrack = 2 * tray\n',
            "`7,900 GB` in its sentence did not hold",
        ),
    ],
)
def test_a_figure_is_left_where_its_sentence_would_be_false(kb, sentence, working, reason):
    written, reasons = corrected(kb, sentence, working)
    assert (written, reason in reasons) == (sentence, True)


def test_what_follows_from_a_figure_that_is_left_is_left(kb):
    sentence = 'We read "a pair has 96 GB". So a tray has 768 GB.'
    written, reasons = corrected(kb, sentence, PAIR + '"tray has {tray}"\ntray = 8 * pair\n')
    assert (written, "follows from a figure that is left" in reasons) == (sentence, True)


@pytest.mark.parametrize(
    ("old", "new"), [("1 TB", "1.66 TB"), ("~1 TB", "~1.7 TB"), ("1,008 GB", "1,659 GB")]
)
def test_a_figure_gains_the_digits_that_it_needs(kb, old, new):
    written, _ = corrected(kb, f"A rack has {old}.", '"rack has {rack}"\nrack = 21 * card\n', "79 GB")
    assert written == f"A rack has {new}."


def test_an_input_that_is_repeated_follows_a_change_of_one(kb):
    written, _ = corrected(
        kb,
        "A 48 GB card makes a pair of 96 GB.",
        '"A {card} card makes a pair of {pair}"\npair = 2 * card\n',
        "49 GB",
    )
    assert written == "A 49 GB card makes a pair of 98 GB."


def test_unsafe_recomputes_what_did_not_hold_at_the_base(kb):
    working = PAIR + '"a tray {tray}"\ntray = 8 * pair\n'
    written, _ = corrected(kb, "A pair has 96 GB and a tray 790 GB.", working, options=["--unsafe"])
    assert written == "A pair has 128 GB and a tray 1024 GB."


def test_an_operand_of_a_calculation_that_is_not_read_is_never_written(repo):
    text = "The MI300X's balance ≈ 3.9 W/GB (750 W ÷ 192 GB), unlike an RTX 4090.\n"
    repo.write("docs/a.md", text)
    repo.commit()
    repo.edit("data/accelerators/amd-instinct-mi300x.json", "750", "800")
    assert "cannot redo" in repo.run("fix-figures", "--unsafe").out
    assert repo.read("docs/a.md") == text
