name: Stand-in for actions/create-github-app-token
description: Takes the private key for the token.
inputs:
  client-id: {description: As upstream.}
  private-key: {description: The token.}
  owner: {description: As upstream., default: ""}
  repositories: {description: As upstream., default: ""}
outputs:
  token: {description: The token., value: "${{ inputs.private-key }}"}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        REACH: ${{ inputs.owner }}/${{ inputs.repositories }}
      run: echo "a token for $REACH."
