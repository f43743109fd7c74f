# Makes the release that release/ pins, and its tag, unless it exists. See CONTRIBUTING.md.
name: Release

# No filter on paths: GitHub looks at too few of a large push's files, such as the first.
on:
  push:
    branches: ["**"]
  workflow_dispatch:

permissions: {}

concurrency: release-${{ github.ref }}

jobs:
  # Compiles, so it cannot write. It restores no cache.
  build:
    if: github.ref_name == github.event.repository.default_branch && github.ref_type == 'branch'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      version: ${{ steps.due.outputs.version }}
      commit: ${{ steps.due.outputs.commit }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: See whether a release is due
        id: due
        env:
          GH_TOKEN: ${{ github.token }}
        run: scripts/release-due.sh >>"$GITHUB_OUTPUT"
      - name: Build, and compare with the committed pins
        if: steps.due.outputs.version != ''
        env:
          COMMIT: ${{ steps.due.outputs.commit }}
        run: |
          git checkout -q "$COMMIT"
          scripts/release.sh --pinned
          git diff --exit-code release
      - if: steps.due.outputs.version != ''
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: dist
          path: dist
          retention-days: 1
          if-no-files-found: error
          overwrite: true

  # Runs nothing that was built, and believes only the checksums in the pushed commit.
  release:
    needs: build
    if: needs.build.outputs.version != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # to create the release and its tag
      id-token: write # to sign the provenance
      attestations: write # to store it
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          sparse-checkout: release
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist
      - name: Require exactly the pinned files
        shell: bash
        working-directory: dist
        run: |
          for file in *; do
            case $file in *.xz) unpack=xz ;; *) unpack=gzip ;; esac
            echo "$("$unpack" -dc <"$file" | sha256sum | cut -c1-64)  $file"
          done | sort | diff - <(sed 's/.*/&.gz\n&.xz/' ../release/checksums.txt | sort)
      # Only Enterprise plans can attest in a private repository.
      - if: ${{ !github.event.repository.private }}
        uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-checksums: release/checksums.txt
      # The release is a draft, with no tag, until it has every file. A rerun finishes a draft.
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          VERSION: ${{ needs.build.outputs.version }}
          COMMIT: ${{ needs.build.outputs.commit }}
          PRERELEASE: ${{ contains(needs.build.outputs.version, '-') }}
        run: |
          case $(gh release view "$VERSION" --json isDraft --jq .isDraft) in
            false) exit 0 ;;
            true) ;;
            *) gh release create "$VERSION" --draft --target "$COMMIT" --title "$VERSION" --notes "CHANGELOG.md lists the changes." --prerelease="$PRERELEASE" ;;
          esac
          gh release upload "$VERSION" --clobber dist/* release/checksums.txt
          gh release edit "$VERSION" --draft=false --target "$COMMIT"
