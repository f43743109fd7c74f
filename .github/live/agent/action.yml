name: Scripted agent
description: The agent's job of the live check, with a script in the model's place. Airlock must be in the folder airlock.
inputs:
  job: {description: The policy's name and the handoff's., required: true}
  pull: {description: The pull request to work on.}
  issue: {description: The issue or pull request to read.}
outputs:
  digest: {description: From the audit., value: "${{ steps.audit.outputs.digest }}"}
  refused-rules: {description: From the audit., value: "${{ steps.audit.outputs.refused-rules }}"}
runs:
  using: composite
  steps:
    - id: prepare
      uses: ./airlock
      with:
        mode: prepare
        dir: repository
        policy: .github/live/policies/${{ inputs.job }}.yml
        pull: ${{ inputs.pull }}
        issue: ${{ inputs.issue }}
    - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      with:
        ref: ${{ steps.prepare.outputs.base }}
        path: repository
        persist-credentials: false
    - shell: bash
      working-directory: repository
      env:
        JOB: ${{ inputs.job }}
        MCP_CONFIG: ${{ steps.prepare.outputs.mcp-config }}
      run: ../airlock/.github/live/agent/agent.sh "$JOB"
    - id: audit
      uses: ./airlock
      with:
        dir: repository
        name: ${{ inputs.job }}
        agent-outcome: success
