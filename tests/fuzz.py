"""Coverage-guided fuzzing, outside CI. Needs atheris.

python -m tests.fuzz loaders|splicer|expressions|prose [-max_total_time=60] [CORPUS_FOLDER]
"""

import sys

if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["validator"]):
        from tests import invariants

    target = getattr(invariants, sys.argv.pop(1))
    atheris.Setup(sys.argv, lambda data: target(data.decode("utf-8", "ignore")))
    atheris.Fuzz()
