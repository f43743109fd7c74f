#!/usr/bin/env bash
# For the release workflow, in a checkout with the whole history. If the release
# that release/ pins does not exist, prints its version and the commit to tag.
source "$(dirname "$0")/lib.sh"
cd "$root"

version=$(field release/manifest version)
[[ -n $version ]] || exit 0

if commit=$(git rev-parse -q --verify "refs/tags/$version^{commit}"); then
  git diff --quiet "$commit" HEAD -- release ||
    fail "the tag of this version pins other binaries; run scripts/release.sh with a new version"
elif [[ $(source_digest) == "$(field release/manifest sources)" ]]; then
  # A workflow's token may be refused a tag on any commit but a branch's tip.
  commit=$(git rev-parse HEAD)
else
  commit=$(git log -1 --format=%H -- release)
fi

if [[ $(gh release view "$version" --json isDraft --jq .isDraft) != false ]]; then
  printf 'version=%s\ncommit=%s\n' "$version" "$commit"
fi
