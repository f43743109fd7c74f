#!/usr/bin/env bash
# install.sh audit|publish DIR
#
# Puts the program in DIR and prints where it is. It is the
# released binary if that was built from the sources in this tree. Otherwise it
# is built from them.
source "$(dirname "$0")/lib.sh"

[[ $# == 2 && $1 =~ ^(audit|publish)$ ]] || fail "usage: install.sh audit|publish DIR"
program=$1 folder=$2
# A build changes the working folder.
[[ $folder == /* || $folder == ?:* ]] || folder=$PWD/$folder

case $(uname -s) in
  Linux) os=linux ;;
  Darwin) os=darwin ;;
  MINGW* | MSYS* | CYGWIN*) os=windows ;;
  *) os=other ;;
esac
case ${RUNNER_ARCH:-$(uname -m)} in
  X64 | x86_64) arch=amd64 ;;
  ARM64 | arm64 | aarch64) arch=arm64 ;;
  *) arch=other ;;
esac

asset=$(executable "$program-$os-$arch" "$os")
installed=$folder/$(executable "$program" "$os")
sources=$(source_digest)
version=$(field release/manifest version)
url=${AIRLOCK_RELEASE_URL:-$(field release/manifest url)}
checksum=$(awk -v asset="$asset" '$2 == asset { print $1 }' "$root/release/checksums.txt")

# Hosted runners that have no go on PATH still keep one in the tool cache.
find_go() {
  command -v go >/dev/null && return
  local bin
  for bin in "${RUNNER_TOOL_CACHE:-$scratch}"/go/*/*/bin; do
    if [[ -d $bin ]]; then PATH=$(cd "$bin" && pwd):$PATH; fi
  done
  command -v go >/dev/null ||
    fail "building $program needs Go 1.21 or later, and this machine has none; pin a released commit of Airlock, or run actions/setup-go first with cache: false"
}

# The smaller file needs xz, which a slim container may lack.
format=gz unpack=gzip
if command -v xz >/dev/null; then format=xz unpack=xz; fi

# download URL leaves the program in $scratch. The cap is for a file that unpacks without end.
download() {
  curl -q -fsSL --connect-timeout 10 --max-time 120 --retry 2 -o "$scratch/packed" "$1/$asset.$format" || return
  "$unpack" -dc <"$scratch/packed" | head -c 100000000 >"$scratch/program" || true # the checksum decides
}

is_pinned() { [[ $(digest <"$scratch/program") == "$checksum" ]]; }

# A copy of the repository may have no release yet, or another under that version.
download_own() {
  local repository=${ACTION_REPOSITORY:-${AIRLOCK_REPOSITORY:-}} own
  [[ -z ${AIRLOCK_RELEASE_URL:-} && -n $repository && -n ${GITHUB_SERVER_URL:-} ]] || return
  own=${GITHUB_SERVER_URL%/}/$repository/releases/download/$version
  [[ $own != "$url" ]] && download "$own" && is_pinned
}

make_scratch
reason=
if [[ $sources != "$(field release/manifest sources)" ]]; then
  reason="no release has these sources"
elif [[ -z $checksum ]]; then
  reason="the release has no binary for this platform"
elif [[ $url == off ]]; then
  reason="AIRLOCK_RELEASE_URL is off"
elif download_own; then
  :
elif download "$url"; then
  is_pinned || fail "the downloaded $asset does not have the checksum that this revision pins, so it was not run; report this as SECURITY.md says"
else
  reason="the release could not be downloaded"
fi

if [[ -z $reason ]]; then
  chmod +x "$scratch/program"
  echo "Downloaded $program $version." >&2
else
  echo "Building $program from source: $reason." >&2
  find_go
  isolate_go auto
  build "$program" "source-${sources:0:12}" "$scratch/program"
fi

mkdir -p "$folder"
mv "$scratch/program" "$installed"
echo "$installed"
