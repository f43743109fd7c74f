#!/usr/bin/env bash
# release.sh VERSION REPOSITORY_URL [OS/ARCH...]
# release.sh --pinned
#
# Builds a release into dist/ and pins it in release/. Anyone who runs it on the
# same sources gets the same bytes, which is how the release workflow checks the pins:
# --pinned takes the version, the address and the platforms from release/.
source "$(dirname "$0")/lib.sh"

if [[ ${1:-} == --pinned ]]; then
  url=$(field release/manifest url)
  set -- "$(field release/manifest version)" "${url%/releases/download/*}"
  while IFS=-. read -r _ os arch _; do set -- "$@" "$os/$arch"; done < <(grep ' audit-' "$root/release/checksums.txt")
fi

[[ $# -ge 2 && $1 =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ && $2 =~ ^https?://[^[:space:]]+$ ]] ||
  fail "usage: release.sh v1.2.3 https://HOST/OWNER/REPOSITORY [OS/ARCH...]"
version=$1 repository=${2%/}
shift 2
[[ $# -gt 0 ]] || set -- {linux,darwin,windows}/{amd64,arm64}

toolchain=$(field go.mod toolchain)
[[ -n $toolchain ]] || fail "go.mod names no toolchain, so the build could not be repeated; run go get toolchain@patch"

make_scratch
isolate_go "$toolchain"
mkdir "$scratch/dist"
for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  for program in audit publish; do
    GOOS=$os GOARCH=$arch build "$program" "$version" "$scratch/dist/$(executable "$program-$os-$arch" "$os")"
  done
done

# The checksums are of the programs, since two versions of xz or gzip may pack them differently.
(cd "$scratch/dist" && sha256 -- * | LC_ALL=C sort -k2) >release/checksums.txt
for file in "$scratch/dist"/*; do
  xz -3 --keep "$file"
  gzip -n "$file"
done
cat >release/manifest <<END
# scripts/release.sh writes this file. The actions download this release while their sources have this digest.
version $version
url $repository/releases/download/$version
sources $(source_digest)
END
rm -rf dist
mv "$scratch/dist" dist
cat release/checksums.txt
