name: Stand-in for actions/checkout
description: Fetches one commit from the forge, or Airlock from its folder.
inputs:
  repository: {description: As upstream., default: ""}
  ref: {description: As upstream., default: ""}
  path: {description: As upstream., default: .}
  fetch-depth: {description: As upstream., default: "1"}
  token: {description: As upstream., default: "${{ github.token }}"}
  sparse-checkout: {description: Ignored., default: ""}
  persist-credentials: {description: Never done., default: "false"}
runs:
  using: composite
  steps:
    - name: Stand in
      shell: bash
      env:
        REPOSITORY: ${{ inputs.repository || github.repository }}
        REF: ${{ inputs.ref || (inputs.repository == '' || inputs.repository == github.repository) && github.sha || 'HEAD' }}
        DEPTH: ${{ inputs.fetch-depth }}
        TOKEN: ${{ inputs.token }}
        FOLDER: ${{ inputs.path }}
      run: |
        git init -q "$FOLDER"
        url=http://x-access-token:$TOKEN@${GITHUB_SERVER_URL#http://}/$REPOSITORY.git
        if [[ $REPOSITORY == fork/airlock ]]; then url=$TEST_AIRLOCK; fi
        history=--depth=$DEPTH
        if [[ $DEPTH == 0 ]]; then history=--tags; fi
        git -C "$FOLDER" fetch -q "$history" "$url" "$REF"
        git -C "$FOLDER" checkout -q FETCH_HEAD
