name: Data
# No `paths:` filter: a required check that is skipped blocks the merge.
on:
  push:
    branches: [main]
  pull_request:
  merge_group:
permissions:
  contents: read
jobs:
  kbcheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: ./
        with: {strict: true, fail-on-loosening: true, fail-on-waiver: true, report: true}
