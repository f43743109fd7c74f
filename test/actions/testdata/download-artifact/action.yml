name: Stand-in for actions/download-artifact
description: Copies from a folder. Like upstream, it takes everything when given no pattern.
inputs:
  name: {description: As upstream., default: ""}
  pattern: {description: As upstream., default: ""}
  path: {description: As upstream.}
  run-id: {description: There is one run., default: ""}
  github-token: {description: Not needed., default: ""}
runs:
  using: composite
  steps:
    - name: Stand in
      shell: bash
      env:
        PATTERN: ${{ inputs.name || inputs.pattern }}
        TARGET: ${{ inputs.path }}
      run: |
        [[ -z ${TEST_ARTIFACTS_DOWN:-} ]] || { echo "503: the artifact service is down"; exit 1; }
        shopt -s nullglob
        matches=()
        for artifact in "$TEST_ARTIFACTS"/${PATTERN:-*}; do
          if [[ -d $artifact ]]; then matches+=("$artifact"); fi
        done
        echo "downloading ${#matches[@]} artifacts"
        if [[ ${#matches[@]} == 1 ]]; then matches=("${matches[0]}/."); fi
        for artifact in "${matches[@]}"; do mkdir -p "$TARGET" && cp -R "$artifact" "$TARGET/"; done
