#!/usr/bin/env bash
# agent.sh JOB does what a model would do for that job, in the checkout.
set -euo pipefail
source "$(dirname "$0")/mcp.sh"

task=$(tool get_task)
case $1 in
  change)
    echo "Changed." >airlock-live.md
    tool create_pull_request '{"title": "Airlock live check: change", "body": "This closes by itself."}'
    ;;
  mention)
    grep -q "Airlock live check: mention" <<<"$task"
    echo "Mended." >airlock-live.md
    tool add_comment '{"body": "I mended it."}'
    ;;
  review)
    [[ $(tool get_diff) == *Broken.* ]]
    tool create_pull_request_review_comment '{"path": "airlock-live.md", "line": 1, "body": "This is broken."}'
    tool submit_pull_request_review '{"body": "One fault."}'
    ;;
  triage)
    grep -q "Airlock live check" <<<"$task"
    tool add_labels "{\"labels\": [\"airlock-live-$LIVE_RUN\"]}"
    tool add_comment '{"body": "I labelled it."}'
    ;;
  fix-ci) echo "Mended." >airlock-live.md ;;
  refused) echo "Not allowed." >airlock-live-forbidden.md ;;
esac
