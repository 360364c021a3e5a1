#!/usr/bin/env bash
# The body of action.yml. Inputs arrive through the environment, so none can be run as code.
set -euo pipefail

is_on() {
  case $2 in
    true | True | TRUE) return 0 ;;
    false | False | FALSE | "") return 1 ;;
  esac
  echo "::error::The input $1 must be true or false."
  exit 2
}

# In a merge queue, the base is the target branch and not the entry ahead, whose faults merge with this one.
since=${INPUT_SINCE:-}
target=${MERGE_GROUP_TARGET:-${GITHUB_BASE_REF:-}}
if [[ -z $since && -n $target ]]; then
  since=origin/${target#refs/heads/}
fi

# A push is set against the commit before it. A new branch has none, and a forced push may have lost it.
is_pushed=false
if [[ -z $since && ${GITHUB_EVENT_NAME:-} == push ]]; then
  is_pushed=true
  if git merge-base --end-of-options "${PUSH_BEFORE:-}" HEAD >/dev/null 2>&1; then
    since=$PUSH_BEFORE
  else
    echo "::notice::This checkout lacks the commit before the push, so everything is reported. If it is shallow, set fetch-depth: 0."
  fi
fi

scope=("--root=${INPUT_ROOT:-.}" --no-cache)
if [[ -n $since && $since != none ]]; then
  scope+=("--since=$since")
fi

arguments=("${scope[@]}" --format=github)
if [[ -n ${GITHUB_STEP_SUMMARY:-} ]]; then
  arguments+=("--format=markdown:$GITHUB_STEP_SUMMARY")
fi
if [[ -n ${INPUT_SARIF:-} ]]; then
  arguments+=("--format=sarif:$INPUT_SARIF")
fi
if is_on strict "${INPUT_STRICT:-}"; then
  arguments+=(--strict)
fi
against_base() {
  # What a maintainer has let through must not fail again once it is merged.
  if ! is_on "$1" "$2" || [[ $is_pushed == true ]]; then
    return 0
  elif [[ -n $since && $since != none ]]; then
    arguments+=("--$1")
  else
    echo "::notice::This run has no base to compare with, so $3 is not checked."
  fi
}
against_base fail-on-baseline-growth "${INPUT_FAIL_ON_BASELINE_GROWTH:-}" "baseline growth"
against_base fail-on-waiver "${INPUT_FAIL_ON_WAIVER:-}" waiving
against_base fail-on-loosening "${INPUT_FAIL_ON_LOOSENING:-}" loosening

if is_on report "${INPUT_REPORT:-}"; then
  folder=$(mktemp -d "${RUNNER_TEMP:-/tmp}/kbcheck-report.XXXXXX")
  # If it cannot be written, the check below says why.
  if kbcheck report "${scope[@]}" "--output=$folder" >/dev/null; then
    echo "report=$folder" >>"${GITHUB_OUTPUT:-/dev/null}"
  fi
fi

exec kbcheck check "${arguments[@]}"
