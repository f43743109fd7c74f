#!/usr/bin/env bash
# Makes a label, an issue and three pull requests for the agents, and prints their numbers as step outputs.
source "$(dirname "$0")/lib.sh"

api POST labels "$(jq -n '{name: env.label, color: "ededed"}')" >/dev/null
issue=$(api POST issues "$(jq -n '{title: env.issue_title, body: "This closes by itself."}')" | jq -e .number)
echo "issue=$issue"

tree=$(api GET "git/commits/$GITHUB_SHA" | jq -er .tree.sha)
tree=$(api POST git/trees "$(jq -n --arg base_tree "$tree" \
  '{$base_tree, tree: [{path: "airlock-live.md", mode: "100644", type: "blob", content: "Broken.\n"}]}')" | jq -er .sha)
for job in mention review fix-ci; do
  title="Airlock live check: $job"
  commit=$(api POST git/commits "$(jq -n --arg message "$title" --arg tree "$tree" '{$message, $tree, parents: [env.GITHUB_SHA]}')" | jq -er .sha)
  api POST git/refs "$(jq -n --arg ref "refs/heads/$(branch "$job")" --arg sha "$commit" '{$ref, $sha}')" >/dev/null
  pull=$(api POST pulls "$(jq -n --arg title "$title" --arg head "$(branch "$job")" \
    '{$title, $head, base: env.DEFAULT_BRANCH, body: "This closes by itself."}')" | jq -e .number)
  echo "$job=$pull"
done
