"""Prints the claim reader's figures: `python -m tests.evaluation`."""

import argparse

from tests.evaluation import measure, spoiling

COLUMNS = (
    ("spoiled and caught", "right"),
    ("wrong and caught", "wrong"),
    ("false alarms", "right or claim-free"),
)


def cell(counts, part, whole):
    return f"{counts[part]}/{counts[whole]}" if counts[whole] else ""


def show(problem, text):
    print(f"{problem}: {' '.join(text.split())}")


def print_spoilers(counts):
    print("| Spoiler | Fails | Unchecked or unread | Still holds |\n|---|---|---|---|")
    for name in (*spoiling.SPOILERS, "all"):
        print(f"| {name} | {' | '.join(str(counts[name][key]) for key in ('fails', 'unchecked', 'holds'))} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", choices=measure.SETS, help="list this set's mistakes instead")
    parser.add_argument(
        "--spoil", nargs="+", metavar="FOLDER", help="spoil the claims that hold in these folders"
    )
    arguments = parser.parse_args()
    if arguments.show:
        measure.score(measure.load(arguments.show), show)
    elif arguments.spoil:
        print_spoilers(
            spoiling.score((text for each in arguments.spoil for text in spoiling.texts_under(each)), show)
        )
    else:
        print(
            "| Set | Right claims caught once spoiled | Wrong claims caught | False alarms |\n|---|---|---|---|"
        )
        for name in measure.SETS:
            counts = measure.score(measure.load(name))
            print(f"| {name} | {' | '.join(cell(counts, *column) for column in COLUMNS)} |")
        print()
        print_spoilers(spoiling.score((row["text"], True) for row in measure.read("claims.jsonl")))


if __name__ == "__main__":
    main()
