# Deleted files are never passed to a hook, and a record can break another, so each hook always
# looks at the whole knowledge base. pre-commit stashes unstaged edits; --tracked hides untracked files.
- id: kbcheck
  name: kbcheck
  description: Check the schemas, references and numbers of a knowledge base.
  entry: kbcheck check --tracked
  language: python
  always_run: true
  pass_filenames: false
  verbose: true  # pre-commit hides the output of a hook that passes, and with it the warnings
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: kbcheck-fix-refs
  name: kbcheck fix-refs
  description: Apply the reference repairs that the data forces.
  entry: kbcheck fix-refs --tracked
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: kbcheck-refresh
  name: kbcheck refresh
  description: Bring views up to date. It suits a lone writer; a team refreshes on its main branch.
  entry: kbcheck refresh --tracked
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
