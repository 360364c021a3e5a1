name: kbcheck
description: Gate a knowledge base on its schemas, references and numbers.
inputs:
  root:
    description: The root of the knowledge base, from the top of the repository.
    default: .
  since:
    description: >-
      Report only what is new against this ref. By default that is the target branch of the pull
      request or merge group, or the commit before a push. On other events, or with `none`,
      everything is reported.
    default: ""
  strict:
    description: Whether warnings fail too.
    default: "false"
  fail-on-baseline-growth:
    description: Whether a change that adds baseline entries fails. A push does not.
    default: "false"
  fail-on-loosening:
    description: Whether a change that weakens the gate fails. A push, or the change that adopts the gate, does not.
    default: "false"
  fail-on-waiver:
    description: Whether a change that waives a finding fails. A push, or the change that adopts the gate, does not.
    default: "false"
  sarif:
    description: A file to write a SARIF report to.
    default: ""
  report:
    description: Whether to leave the browsable report as an artifact.
    default: "false"
  report-name:
    description: The name of that artifact, which must be unique in a run.
    default: kbcheck-report
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install kbcheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps a venv.py or pip.py in the pull request from being imported.
      # In a container, this Python finds its own library only through LD_LIBRARY_PATH.
      run: |
        if [[ ${RUNNER_OS:-} == Linux ]]; then
          export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        "$PYTHON" -I -m venv "$RUNNER_TEMP/kbcheck"
        programs=bin
        if [[ ${RUNNER_OS:-} == Windows ]]; then programs=Scripts; fi
        "$RUNNER_TEMP/kbcheck/$programs/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - id: check
      name: Check the knowledge base
      shell: bash
      env:
        INPUT_ROOT: ${{ inputs.root }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_FAIL_ON_BASELINE_GROWTH: ${{ inputs.fail-on-baseline-growth }}
        INPUT_FAIL_ON_LOOSENING: ${{ inputs.fail-on-loosening }}
        INPUT_FAIL_ON_WAIVER: ${{ inputs.fail-on-waiver }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_REPORT: ${{ inputs.report }}
        MERGE_GROUP_TARGET: ${{ github.event.merge_group.base_ref }}
        PUSH_BEFORE: ${{ github.event.before }}
        PYTHON: ${{ steps.python.outputs.python-path }}
        # On Windows a pipe is in the code page, but GitHub reads UTF-8.
        PYTHONUTF8: "1"
      run: |
        if [[ ${RUNNER_OS:-} == Linux ]]; then
          export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        programs=$RUNNER_TEMP/kbcheck/bin
        # The colon of a drive letter would split PATH.
        if [[ ${RUNNER_OS:-} == Windows ]]; then programs=$(cygpath -u "$RUNNER_TEMP/kbcheck/Scripts"); fi
        PATH="$programs:$PATH" bash "$GITHUB_ACTION_PATH/.github/gate.sh"
    - name: Keep the report
      if: ${{ !cancelled() && steps.check.outputs.report }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.report-name }}
        path: ${{ steps.check.outputs.report }}
