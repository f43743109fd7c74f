#!/usr/bin/env bash
# Closes and deletes what this run made. It goes by exact names, since a run that failed may have reported no numbers.
source "$(dirname "$0")/lib.sh"

status=0
left() {
  echo "::error title=Airlock::could not clean up $1; remove it by hand"
  status=1
}

remove_branch() {
  local numbers number exists
  numbers=$(open_pulls "$1" | jq '.[].number') || return
  for number in $numbers; do
    api PATCH "pulls/$number" '{"state": "closed"}' >/dev/null || return
  done
  exists=$(api GET "git/matching-refs/heads/$(branch "$1")" | jq --arg ref "refs/heads/$(branch "$1")" 'any(.ref == $ref)') || return
  [[ $exists == false ]] || api DELETE "git/refs/heads/$(branch "$1")"
}

close_issue() {
  local numbers number
  numbers=$(api GET "issues?state=open&creator=github-actions%5Bbot%5D&per_page=100" |
    jq '.[] | select(.title == env.issue_title and .user.login == "github-actions[bot]") | .number') || return
  for number in $numbers; do
    api PATCH "issues/$number" '{"state": "closed"}' >/dev/null || return
  done
}

remove_label() {
  local reply
  reply=$(api DELETE "labels/$label") || [[ $(jq -r .message <<<"$reply") == "Not Found" ]]
}

for name in change mention review fix-ci refused probe-workflow probe-stale; do
  remove_branch "$name" || left "the branch $(branch "$name")"
done
close_issue || left "the issue $issue_title"
remove_label || left "the label $label"
exit "$status"
