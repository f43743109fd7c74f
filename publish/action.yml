name: Airlock publish
description: Judge an audited handoff again, then push its commit and post its comments, issues, labels and review.
branding: {icon: git-pull-request, color: blue}

inputs:
  digest:
    description: The audit's `digest` output.
    default: any
  policy:
    description: The policy's path.
    default: .github/airlock.yml
  repository:
    description: The repository to work in, as `OWNER/NAME`, if not the workflow's.
  agent-job:
    description: The `result` of the agent's job. Unless it is `success`, only the status is written.
  refused:
    description: The audit's `refused-rules` output.
  token:
    description: The token that writes.
    default: ${{ github.token }}
  dry-run:
    description: "`true` checks everything and writes nothing."
    default: "false"
  secrets:
    description: Values that must appear in nothing, one a line, such as the model's key.
  base:
    description: The commit that the agent started from, if not the run's or the pull request's head.
  target:
    description: The branch that a new pull request goes into.
  branch-suffix:
    description: Text added to the agent's branch name, such as an issue number.
  pull:
    description: The pull request to add a commit to, if not the event's.
  issue:
    description: The issue or pull request that gets the posts, if not the event's.
  verified:
    description: The digest that a successful verify job was given.
  environment:
    description: The environment whose approval counts.
  name:
    description: Pairs an audit with its verify and publish.
  run-id:
    description: "The run that holds the handoff. Needs `actions: read`."
  handoff:
    description: A folder that holds the handoff, in place of an artifact.

outputs:
  verdict:
    description: "`accepted`, `no-changes` or `refused`."
    value: ${{ steps.publish.outputs.verdict }}
  refused-rules:
    description: The refusing rules, separated by commas.
    value: ${{ steps.publish.outputs.refused-rules }}
  digest:
    description: The handoff's digest.
    value: ${{ steps.publish.outputs.digest }}
  approval-required:
    description: "`true` if a person must approve the handoff."
    value: ${{ steps.publish.outputs.approval-required }}
  pull-request-operation:
    description: "`created`, `updated`, `none`, `held` or `closed`."
    value: ${{ steps.publish.outputs.pull-request-operation }}
  pull-request-number:
    description: The pull request's number.
    value: ${{ steps.publish.outputs.pull-request-number }}
  pull-request-url:
    description: The pull request's address.
    value: ${{ steps.publish.outputs.pull-request-url }}
  pull-request-branch:
    description: The pull request's branch.
    value: ${{ steps.publish.outputs.pull-request-branch }}
  pull-request-head-sha:
    description: The commit at the tip of that branch.
    value: ${{ steps.publish.outputs.pull-request-head-sha }}
  pull-request-commits-verified:
    description: "`true` if GitHub signed that commit."
    value: ${{ steps.publish.outputs.pull-request-commits-verified }}
  comment-ids:
    description: The comments' IDs, as a JSON array.
    value: ${{ steps.publish.outputs.comment-ids }}
  comment-url:
    description: The first comment's address.
    value: ${{ steps.publish.outputs.comment-url }}
  issue-numbers:
    description: The issues' numbers, as a JSON array.
    value: ${{ steps.publish.outputs.issue-numbers }}
  issue-url:
    description: The first issue's address.
    value: ${{ steps.publish.outputs.issue-url }}
  review-id:
    description: The review's ID.
    value: ${{ steps.publish.outputs.review-id }}
  review-url:
    description: The review's address.
    value: ${{ steps.publish.outputs.review-url }}
  labels-added:
    description: The added labels, as a JSON array.
    value: ${{ steps.publish.outputs.labels-added }}
  labels-removed:
    description: The removed labels, as a JSON array.
    value: ${{ steps.publish.outputs.labels-removed }}
  result-file:
    description: The judged result's path.
    value: ${{ steps.publish.outputs.result-file }}
  ledger-head:
    description: The hash of the ledger's last event.
    value: ${{ steps.publish.outputs.ledger-head }}
  ledger:
    description: The ledger's path.
    value: ${{ steps.publish.outputs.ledger }}

runs:
  using: composite
  steps:
    # This step may compile and download, so it gets no token and no secret.
    - name: Install publish
      id: install
      shell: bash
      run: '"$BASH" "$GITHUB_ACTION_PATH/../scripts/action.sh" install_publish'
      env:
        IN_DIGEST: ${{ inputs.digest }}
        IN_NAME: ${{ inputs.name }}
        IN_HANDOFF: ${{ inputs.handoff }}
        IN_AGENT_JOB: ${{ inputs.agent-job }}
        IN_REFUSED: ${{ inputs.refused }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    # If this fails, publish still runs, so that the status says so.
    - name: Download the handoff
      id: download
      if: steps.install.outputs.pattern != ''
      continue-on-error: true
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: ${{ steps.install.outputs.pattern }}
        path: ${{ steps.install.outputs.work }}/handoff
        run-id: ${{ inputs.run-id || github.run_id }}
        github-token: ${{ inputs.run-id != '' && github.token || '' }}

    - name: Publish
      id: publish
      shell: bash
      run: '"$BASH" "$GITHUB_ACTION_PATH/../scripts/action.sh" publish'
      env:
        IN_PROGRAM: ${{ steps.install.outputs.program }}
        IN_WORK: ${{ steps.install.outputs.work }}
        GITHUB_TOKEN: ${{ inputs.token }}
        IN_SECRETS: ${{ inputs.secrets }}
        IN_DIGEST: ${{ inputs.digest }}
        IN_POLICY: ${{ inputs.policy }}
        IN_REPOSITORY: ${{ inputs.repository }}
        IN_AGENT_JOB: ${{ inputs.agent-job }}
        IN_REFUSED: ${{ inputs.refused }}
        IN_DOWNLOAD: ${{ steps.download.outcome }}
        IN_DRY_RUN: ${{ inputs.dry-run }}
        IN_BASE: ${{ inputs.base }}
        IN_TARGET: ${{ inputs.target }}
        IN_BRANCH_SUFFIX: ${{ inputs.branch-suffix }}
        IN_PULL: ${{ inputs.pull }}
        IN_ISSUE: ${{ inputs.issue }}
        IN_VERIFIED: ${{ inputs.verified }}
        IN_ENVIRONMENT: ${{ inputs.environment }}
        IN_HANDOFF: ${{ inputs.handoff }}

    # Also after a fault, when it matters most which writes were made. A refusal and a dry run have no head.
    - name: Keep the ledger
      if: ${{ !cancelled() && steps.publish.outputs.ledger-head != '' && inputs.handoff == '' }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ steps.install.outputs.ledger-artifact }}
        path: ${{ steps.publish.outputs.ledger }}
        if-no-files-found: error
