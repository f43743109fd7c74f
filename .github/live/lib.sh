# shellcheck shell=bash
# What the live check's scripts share. Each thing that it makes has $LIVE_RUN in its name.
set -euo pipefail

export label=airlock-live-$LIVE_RUN
export issue_title="Airlock live check $LIVE_RUN"

branch() { echo "airlock-live/$1-$LIVE_RUN"; }

# request METHOD URL [JSON]. The token stays off the command line.
request() {
  curl -q -sS --fail-with-body --max-time 60 -X "$1" -H @<(echo "Authorization: Bearer $GITHUB_TOKEN") ${3:+--json "$3"} "$2"
}

# api METHOD PATH [JSON], for a path below the repository's.
api() { request "$1" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$2" "${3:-}"; }

# open_pulls NAME lists the open pull requests of one of this run's branches.
open_pulls() {
  api GET "pulls?state=open&head=${GITHUB_REPOSITORY%/*}:$(branch "$1")" |
    jq --arg branch "$(branch "$1")" --arg repository "$GITHUB_REPOSITORY" \
      'map(select(.head.ref == $branch and .head.repo.full_name == $repository))'
}
