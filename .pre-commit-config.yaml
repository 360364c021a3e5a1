# The hook of .pre-commit-hooks.yaml, run from this checkout: activate its environment first.
repos:
  - repo: local
    hooks:
      - id: kbcheck
        name: kbcheck
        entry: kbcheck check --tracked
        args: [--strict]
        language: system
        always_run: true
        pass_filenames: false
