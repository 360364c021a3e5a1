"""Prints the prose reader's figures by form: `python -m tests.evaluation [--show SET]`."""

import argparse

from tests.evaluation import measure

COLUMNS = (
    ("spoiled and caught", "right"),
    ("wrong and caught", "wrong"),
    ("false alarms", "right or claim-free"),
)


def cell(counts, part, whole):
    return f"{counts[part]}/{counts[whole]}" if counts[whole] else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", choices=measure.SETS, help="list this set's mistakes instead")
    if shown := parser.parse_args().show:
        measure.score(measure.load(shown), lambda problem, text: print(f"{problem}: {text}"))
        return
    scores = {name: measure.score(measure.load(name)) for name in measure.SETS}
    print(
        "| Set | Right claims caught once spoiled | Wrong claims caught | False alarms |\n|---|---|---|---|"
    )
    for name, counts in scores.items():
        print(f"| {name} | {' | '.join(cell(counts['all'], *column) for column in COLUMNS)} |")
    del scores["traps"]  # it holds no claims
    print(f"\n| Caught once spoiled, by form | {' | '.join(scores)} |\n|---{'|---' * len(scores)}|")
    for form in sorted(set(scores["practice"]) - {"all", "claim-free"}):
        print(f"| {form} | {' | '.join(cell(counts[form], *COLUMNS[0]) for counts in scores.values())} |")


if __name__ == "__main__":
    main()
