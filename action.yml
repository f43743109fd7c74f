name: Airlock audit
description: Judge an agent's work against a policy, and hand it to a separate job that publishes it.
branding: {icon: shield, color: blue}

inputs:
  mode:
    description: "`prepare`, `audit`, `verify` or `install`."
    default: audit
  policy:
    description: The policy's path, if not the brief's or `.github/airlock.yml`.
  repository:
    description: The repository to work in, as `OWNER/NAME`, if not the workflow's.
  pull:
    description: The pull request to add a commit to, if not the event's.
  issue:
    description: For `prepare`. The issue or pull request to read, if not the event's.
  agent:
    description: For `prepare`. Whether `tools` and `mcp-config` are for `claude`, `codex` or `gemini`.
  agent-outcome:
    description: The `outcome` of the agent's step. Unless it is `success`, nothing is pushed or closed.
    default: ${{ job.status }}
  title:
    description: The agent's title for the pull request.
  body:
    description: The agent's text for the pull request.
  body-file:
    description: A file that holds `body`.
  result:
    description: The agent's structured result, as JSON.
  result-file:
    description: A file that holds `result`.
  proposals:
    description: What the agent asks to post, one JSON object a line.
  proposals-file:
    description: A file that holds `proposals`.
  secrets:
    description: Values that must appear in nothing, one a line, such as the model's key.
  dir:
    description: The checkout's folder.
    default: .
  base:
    description: The commit that the agent started from, if not the run's or the pull request's head.
  name:
    description: Pairs an audit with its verify and publish.
  handoff:
    description: A folder that holds the handoff, in place of an artifact.
  digest:
    description: The audit's `digest` output.
    default: any
  token:
    description: A token that only reads.
    default: ${{ github.token }}

outputs:
  digest:
    description: The handoff's digest.
    value: ${{ steps.audit.outputs.digest }}
  verdict:
    description: "`accepted`, `no-changes` or `refused`."
    value: ${{ steps.audit.outputs.verdict || steps.verify.outputs.verdict }}
  refused-rules:
    description: The refusing rules, separated by commas.
    value: ${{ steps.prepare.outputs.refused-rules || steps.audit.outputs.refused-rules || steps.verify.outputs.refused-rules }}
  changed:
    description: "`true` if files changed."
    value: ${{ steps.audit.outputs.changed }}
  approval-required:
    description: "`true` if a person must approve the handoff."
    value: ${{ steps.audit.outputs.approval-required }}
  base:
    description: The base commit's ID.
    value: ${{ steps.prepare.outputs.base || steps.audit.outputs.base }}
  brief:
    description: The brief's folder.
    value: ${{ steps.prepare.outputs.brief }}
  prompt:
    description: The instructions for the agent.
    value: ${{ steps.prepare.outputs.prompt }}
  tools:
    description: The tools that the agent needs.
    value: ${{ steps.prepare.outputs.tools }}
  mcp-config:
    description: The setting that gives the agent Airlock's MCP server.
    value: ${{ steps.prepare.outputs.mcp-config }}
  tree:
    description: The audited tree's ID.
    value: ${{ steps.audit.outputs.tree }}
  retention-days:
    description: How many days the handoff must be kept.
    value: ${{ steps.audit.outputs.retention-days }}
  artifact:
    description: The handoff's artifact.
    value: ${{ steps.label.outputs.artifact }}
  path:
    description: The program's path.
    value: ${{ steps.install.outputs.program }}

runs:
  using: composite
  steps:
    # This step may compile and download, so it gets no token and no secret.
    - name: Install audit
      id: install
      shell: bash
      run: '"$BASH" "$GITHUB_ACTION_PATH/scripts/action.sh" install_audit'
      env:
        IN_MODE: ${{ inputs.mode }}
        IN_DIGEST: ${{ inputs.digest }}
        IN_NAME: ${{ inputs.name }}
        IN_HANDOFF: ${{ inputs.handoff }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - name: Prepare
      id: prepare
      if: inputs.mode == 'prepare'
      shell: bash
      run: '"$BASH" "$GITHUB_ACTION_PATH/scripts/action.sh" prepare'
      env:
        IN_PROGRAM: ${{ steps.install.outputs.program }}
        GITHUB_TOKEN: ${{ inputs.token }}
        IN_SECRETS: ${{ inputs.secrets }}
        IN_POLICY: ${{ inputs.policy }}
        IN_REPOSITORY: ${{ inputs.repository }}
        IN_PULL: ${{ inputs.pull }}
        IN_ISSUE: ${{ inputs.issue }}
        IN_AGENT: ${{ inputs.agent }}
        IN_DIR: ${{ inputs.dir }}

    - name: Audit
      id: audit
      if: inputs.mode == 'audit'
      shell: bash
      run: '"$BASH" "$GITHUB_ACTION_PATH/scripts/action.sh" audit'
      env:
        IN_PROGRAM: ${{ steps.install.outputs.program }}
        IN_WORK: ${{ steps.install.outputs.work }}
        GITHUB_TOKEN: ${{ inputs.token }}
        IN_SECRETS: ${{ inputs.secrets }}
        IN_POLICY: ${{ inputs.policy }}
        IN_REPOSITORY: ${{ inputs.repository }}
        IN_PULL: ${{ inputs.pull }}
        IN_AGENT_OUTCOME: ${{ inputs.agent-outcome }}
        IN_TITLE: ${{ inputs.title }}
        IN_BODY: ${{ inputs.body }}
        IN_BODY_FILE: ${{ inputs.body-file }}
        IN_RESULT: ${{ inputs.result }}
        IN_RESULT_FILE: ${{ inputs.result-file }}
        IN_PROPOSALS: ${{ inputs.proposals }}
        IN_PROPOSALS_FILE: ${{ inputs.proposals-file }}
        IN_DIR: ${{ inputs.dir }}
        IN_BASE: ${{ inputs.base }}
        IN_HANDOFF: ${{ inputs.handoff }}

    # A refusal fails the step above, so nothing is uploaded.
    - name: Name the artifact
      id: label
      if: steps.audit.outcome == 'success' && inputs.handoff == ''
      shell: bash
      run: '"$BASH" "$GITHUB_ACTION_PATH/scripts/action.sh" label'
      env:
        IN_WORK: ${{ steps.install.outputs.work }}
        IN_DIGEST: ${{ steps.audit.outputs.digest }}
        IN_NAME: ${{ inputs.name }}

    - name: Upload the handoff
      if: steps.label.outputs.artifact != ''
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ steps.label.outputs.artifact }}
        path: ${{ steps.install.outputs.work }}/handoff
        retention-days: ${{ steps.audit.outputs.retention-days }}
        if-no-files-found: error

    - name: Download the handoff
      if: steps.install.outputs.pattern != ''
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: ${{ steps.install.outputs.pattern }}
        path: ${{ steps.install.outputs.work }}/handoff

    - name: Find the handoff
      id: find
      if: inputs.mode == 'verify'
      shell: bash
      run: '"$BASH" "$GITHUB_ACTION_PATH/scripts/action.sh" find'
      env:
        IN_WORK: ${{ steps.install.outputs.work }}
        IN_DIR: ${{ inputs.dir }}
        IN_HANDOFF: ${{ inputs.handoff }}

    - name: Check out the base
      if: steps.find.outputs.checkout == 'true'
      uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      with:
        repository: ${{ inputs.repository || github.repository }}
        ref: ${{ inputs.base || steps.find.outputs.base }}
        path: ${{ inputs.dir }}
        token: ${{ inputs.token }}
        persist-credentials: false

    - name: Verify
      id: verify
      if: inputs.mode == 'verify'
      shell: bash
      run: '"$BASH" "$GITHUB_ACTION_PATH/scripts/action.sh" verify'
      env:
        IN_PROGRAM: ${{ steps.install.outputs.program }}
        IN_WORK: ${{ steps.install.outputs.work }}
        GITHUB_TOKEN: ${{ inputs.token }}
        IN_SECRETS: ${{ inputs.secrets }}
        IN_POLICY: ${{ inputs.policy }}
        IN_REPOSITORY: ${{ inputs.repository }}
        IN_PULL: ${{ inputs.pull }}
        IN_DIGEST: ${{ inputs.digest }}
        IN_DIR: ${{ inputs.dir }}
        IN_BASE: ${{ inputs.base }}
        IN_HANDOFF: ${{ inputs.handoff }}
