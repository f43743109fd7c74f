#!/usr/bin/env bash
# Checks what the five jobs wrote, and what Airlock assumes of GitHub. It runs in a
# checkout with the whole history, and writes one row for each claim to the summary.
# shellcheck disable=SC2329 # claim calls the functions
source "$(dirname "$0")/lib.sh"

status=0
not_shown=77 # the exit status of a check that this repository cannot show

# claim TEXT COMMAND...
claim() {
  local verdict
  set +e
  (set -e; "${@:2}")
  case $? in
    0) verdict=holds ;;
    "$not_shown") verdict="cannot be shown here" ;;
    *) verdict=FAILS status=1 ;;
  esac
  set -e
  echo "| $1 | $verdict |" | tee -a "$GITHUB_STEP_SUMMARY"
}

# has PATH FILTER requires that jq's filter is true of a reply.
has() { api GET "$1" | jq -e "$2" >/dev/null; }

once() { echo "map(select(.body | contains(\"$1\"))) | length == 1"; }

signed_change() {
  local head
  head=$(open_pulls change | jq -er 'select(length == 1) | .[0].head.sha')
  has "git/commits/$head" .verification.verified
}

mention() {
  has "pulls/$MENTION/commits" 'length == 2'
  has "issues/$MENTION/comments" "$(once "I mended it.")"
}

review() {
  has "pulls/$REVIEW/reviews" "$(once "One fault.")"
  has "pulls/$REVIEW/comments" 'map([.path, .line]) == [["airlock-live.md", 1]]'
}

triage() {
  has "issues/$ISSUE" '.labels | any(.name == env.label)'
  has "issues/$ISSUE/comments" "$(once "I labelled it.")"
}

viewer() {
  local login
  login=$(request POST "$GITHUB_GRAPHQL_URL" '{"query": "query { viewer { login } }"}' | jq -er .data.viewer.login)
  has "issues/$ISSUE" ".user.login | rtrimstr(\"[bot]\") == \"${login%\[bot\]}\""
}

lists_at_once() {
  local id
  id=$(api POST "issues/$ISSUE/comments" '{"body": "Is this listed at once?"}' | jq -e .id)
  has "issues/$ISSUE/comments" "any(.id == $id)"
}

ruleset_is_not_protection() {
  local protected
  has "rules/branches/$DEFAULT_BRANCH" 'length > 0' || return "$not_shown"
  protected=$(api GET "branches/$DEFAULT_BRANCH" | jq -c '[.protected, .protection.enabled]')
  # A branch may have both, and a job's token cannot read classic protection.
  [[ $protected != "[true,true]" ]] || return "$not_shown"
  [[ $protected == "[true,false]" ]]
}

token_that_pushes() {
  local said
  said=$(audit prepare --out "$RUNNER_TEMP/brief" --policy .github/live/policies/change.yml 2>&1) && return 1
  grep -i "can push" <<<"$said" >/dev/null
}

# probe NAME BASE FILE TEXT publishes one more line of a file, on a base, and prints what publish said.
probe() {
  local work=$RUNNER_TEMP/$1 options=(--base "$2" --policy .github/live/policies/probe.yml)
  git worktree add -q --detach "$work" "$2" || return
  echo "$4" >>"$work/$3"
  unset GITHUB_STEP_SUMMARY GITHUB_OUTPUT
  audit "${options[@]}" --dir "$work" --out "$work.handoff" --title "Airlock live check: $1" >&2 || return
  publish "${options[@]}" --handoff "$work.handoff" --branch-suffix "$1-$LIVE_RUN" 2>&1
}

# says TEXT PHRASE shows the text, without its workflow commands, and requires the phrase.
says() {
  grep -v '^::' <<<"$1" || true
  [[ $1 == *"$2"* ]]
}

workflow_refusal() {
  local said
  said=$(probe workflow "$GITHUB_SHA" .github/workflows/ci.yml "# A probe.") && return 1
  says "$said" "may not write workflow files"
}

stale_base() {
  local base said
  base=$(git rev-parse -q --verify "$(git log -1 --first-parent --format=%H -- .github/workflows)^") || return "$not_shown"
  if said=$(probe stale "$base" airlock-live.md Stale.); then
    echo "GitHub took a commit on a base with older workflow files."
  else
    says "$said" "the base is stale"
  fi
}

printf '| Claim | Result |\n|---|---|\n' >>"$GITHUB_STEP_SUMMARY"
claim "change: a push with no objects moves a branch to a signed commit" signed_change
claim "mention: a push that lists no refs adds one commit, and there is one reply" mention
claim "review: one review, with one thread" review
claim "triage: one label and one comment" triage
claim "fix-ci: the reusable workflow verifies and adds one commit" has "pulls/$FIX_CI/commits" 'length == 2'
claim "a refused run leaves one status, which names the rule" has "issues/$ISSUE/comments" "$(once not-allowed)"
claim "GraphQL's viewer is the account that the job's token writes as" viewer
claim "a list shows at once what was just written" lists_at_once
claim "a ruleset leaves protection.enabled false" ruleset_is_not_protection
claim "prepare refuses a token that can push" token_that_pushes
claim "the refusal of a workflow file is recognised" workflow_refusal
claim "a stale base is taken, or its refusal is recognised" stale_base
exit "$status"
