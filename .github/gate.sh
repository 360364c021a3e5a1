#!/usr/bin/env bash
# The body of action.yml. Inputs arrive through the environment, so none can be run as code.
set -euo pipefail

since=${INPUT_SINCE:-${MERGE_GROUP_BASE:-}}
if [[ -z $since && -n ${GITHUB_BASE_REF:-} ]]; then
  since=origin/$GITHUB_BASE_REF
fi

arguments=("--root=${INPUT_ROOT:-.}" --no-cache --format=github)
if [[ -n ${GITHUB_STEP_SUMMARY:-} ]]; then
  arguments+=("--format=markdown:$GITHUB_STEP_SUMMARY")
fi
if [[ -n ${INPUT_SARIF:-} ]]; then
  arguments+=("--format=sarif:$INPUT_SARIF")
fi
if [[ ${INPUT_STRICT:-} == true ]]; then
  arguments+=(--strict)
fi
if [[ -n $since && $since != none ]]; then
  arguments+=("--since=$since")
  if [[ ${INPUT_FAIL_ON_BASELINE_GROWTH:-} == true ]]; then
    arguments+=(--fail-on-baseline-growth)
  fi
fi

exec kbcheck check "${arguments[@]}"
