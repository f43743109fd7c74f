# shellcheck shell=bash
# What the other scripts share. It must run on the bash 3.2 of macOS and on Git Bash.
set -euo pipefail

root=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Callers pass fixed text only: an input may come from an agent.
complain() {
  if [[ ${GITHUB_ACTIONS:-} == true ]]; then
    echo "::error title=Airlock::$*" >&2
  else
    echo "error: $*" >&2
  fi
}

fail() {
  complain "$@"
  exit 2
}

# Prints what sha256sum prints on Linux. Git Bash puts a star before each name.
sha256() {
  if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi | sed 's/ \*/  /'
}

digest() { sha256 | cut -c1-64; }

# field FILE KEY prints the value of a "KEY value" line.
field() { awk -v key="$2" '$1 == key { print $2 }' "$root/$1"; }

# Covers every file that can reach a binary, and this one for its build flags.
source_digest() (
  cd "$root"
  files=()
  while IFS= read -r file; do files+=("$file"); done < <(
    find go.mod go.sum scripts/lib.sh cmd internal \
      \( -name testdata -o -name testrig -o -name '*_test.go' -o -name .DS_Store \) -prune -o ! -type d -print | LC_ALL=C sort
  )
  sha256 "${files[@]}" | digest
)

# executable NAME OS
executable() { if [[ $2 == windows ]]; then echo "$1.exe"; else echo "$1"; fi; }

# Makes $scratch, which goes when the script ends. Go's module cache is read-only.
make_scratch() {
  scratch=$(mktemp -d "${RUNNER_TEMP:-${TMPDIR:-/tmp}}/airlock-build.XXXXXX")
  trap 'chmod -R u+w "$scratch" && rm -rf "$scratch"' EXIT
}

# isolate_go TOOLCHAIN drops every Go setting of the caller's but where modules
# come from, which go.sum makes harmless. Caches start empty, since a job that
# ran an agent may have written the ones that this machine restored.
isolate_go() {
  cd "$root" || exit
  local keep=(GOPROXY GOSUMDB) settings=() name
  if [[ ${AIRLOCK_REUSE_GO_CACHE:-} == true ]]; then
    keep+=(GOCACHE GOMODCACHE)
  else
    settings=("GOCACHE=$scratch/build" "GOMODCACHE=$scratch/modules")
  fi
  unset GOROOT GOFLAGS GOEXPERIMENT GOOS GOARCH
  for name in "${keep[@]}"; do
    settings+=("$name=$(GOTOOLCHAIN=local GOWORK=off go env "$name")")
  done
  for name in ${!GO*} ${!CGO_*}; do unset "$name"; done
  export "${settings[@]}" GOPATH="$scratch/path" GOENV=off GOWORK=off GOTOOLCHAIN="$1" CGO_ENABLED=0
}

# build NAME VERSION FILE gives the same bytes for the same sources and toolchain.
build() {
  go build -mod=readonly -trimpath -buildvcs=false -o "$3" \
    -ldflags "-s -w -buildid= -X $(field go.mod module)/internal/cli.version=$2" "./cmd/$1"
}
