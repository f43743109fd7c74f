# The reusable workflow: everything after the agent's job. See docs/actions.md.
name: Airlock publish

on:
  workflow_call:
    inputs:
      digest:
        description: The audit's `digest` output.
        type: string
        required: true
      policy:
        description: The policy's path.
        type: string
        default: .github/airlock.yml
      repository:
        description: The repository to work in, as `OWNER/NAME`, if not the workflow's.
        type: string
      agent-job:
        description: The `result` of the agent's job. Unless it is `success`, only the status is written.
        type: string
      refused:
        description: The audit's `refused-rules` output.
        type: string
      verify:
        description: Whether to verify.
        type: boolean
        default: true
      environment:
        description: The environment whose approval counts.
        type: string
      dry-run:
        description: "`true` checks everything and writes nothing."
        type: boolean
        default: false
      app-client-id:
        description: The GitHub App to publish as.
        type: string
      base:
        description: The commit that the agent started from, if not the run's or the pull request's head.
        type: string
      target:
        description: The branch that a new pull request goes into.
        type: string
      branch-suffix:
        description: Text added to the agent's branch name, such as an issue number.
        type: string
      pull:
        description: The pull request to add a commit to, if not the event's.
        type: string
      issue:
        description: The issue or pull request that gets the posts, if not the event's.
        type: string
      name:
        description: Pairs an audit with its verify and publish.
        type: string
      runs-on:
        description: The runners' label. Each job needs a fresh one.
        type: string
        default: ubuntu-latest
      airlock-repository:
        description: Airlock's repository, where the forge lacks `job.workflow_repository`.
        type: string
      airlock-ref:
        description: Airlock's commit, where the forge lacks `job.workflow_sha`.
        type: string
    secrets:
      token:
        description: A token to publish with, in place of `GITHUB_TOKEN`.
      read-token:
        description: A token that only reads, for verify and preview, if `repository` is private.
      app-private-key:
        description: The GitHub App's private key.
      secrets:
        description: Values that must appear in nothing, one a line, such as the model's key.
    outputs:
      verdict:
        description: "`accepted`, `no-changes` or `refused`."
        value: ${{ inputs.dry-run && jobs.preview.outputs.verdict || jobs.publish.outputs.verdict }}
      digest:
        description: The handoff's digest.
        value: ${{ inputs.dry-run && jobs.preview.outputs.digest || jobs.publish.outputs.digest }}
      approval-required:
        description: "`true` if a person must approve the handoff."
        value: ${{ inputs.dry-run && jobs.preview.outputs.approval-required || jobs.publish.outputs.approval-required }}
      pull-request-operation:
        description: "`created`, `updated`, `none`, `held` or `closed`."
        value: ${{ jobs.publish.outputs.pull-request-operation }}
      pull-request-number:
        description: The pull request's number.
        value: ${{ jobs.publish.outputs.pull-request-number }}
      pull-request-url:
        description: The pull request's address.
        value: ${{ jobs.publish.outputs.pull-request-url }}
      pull-request-branch:
        description: The pull request's branch.
        value: ${{ jobs.publish.outputs.pull-request-branch }}
      pull-request-head-sha:
        description: The commit at the tip of that branch.
        value: ${{ jobs.publish.outputs.pull-request-head-sha }}
      pull-request-commits-verified:
        description: "`true` if GitHub signed that commit."
        value: ${{ jobs.publish.outputs.pull-request-commits-verified }}
      comment-ids:
        description: The comments' IDs, as a JSON array.
        value: ${{ jobs.publish.outputs.comment-ids }}
      comment-url:
        description: The first comment's address.
        value: ${{ jobs.publish.outputs.comment-url }}
      issue-numbers:
        description: The issues' numbers, as a JSON array.
        value: ${{ jobs.publish.outputs.issue-numbers }}
      issue-url:
        description: The first issue's address.
        value: ${{ jobs.publish.outputs.issue-url }}
      review-id:
        description: The review's ID.
        value: ${{ jobs.publish.outputs.review-id }}
      review-url:
        description: The review's address.
        value: ${{ jobs.publish.outputs.review-url }}
      labels-added:
        description: The added labels, as a JSON array.
        value: ${{ jobs.publish.outputs.labels-added }}
      labels-removed:
        description: The removed labels, as a JSON array.
        value: ${{ jobs.publish.outputs.labels-removed }}
      result:
        description: The judged result, as JSON of up to 400 kB.
        value: ${{ jobs.publish.outputs.result }}
      ledger-head:
        description: The hash of the ledger's last event.
        value: ${{ jobs.publish.outputs.ledger-head }}

jobs:
  # Runs the repository's code, so it cannot write, and nothing rests on its output: the status shows only rule names that publish knows.
  verify:
    if: inputs.verify && (inputs.agent-job || 'success') == 'success'
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 60
    permissions:
      contents: read
      issues: read
      pull-requests: read
    outputs:
      refused-rules: ${{ steps.verify.outputs.refused-rules }}
    steps:
      # Without these, checkout would take the caller's repository for Airlock.
      - name: Require Airlock's revision
        if: ${{ !(inputs.airlock-repository || job.workflow_repository) || !(inputs.airlock-ref || job.workflow_sha) }}
        shell: bash
        run: echo "::error title=Airlock::this forge does not tell a workflow its own revision; set airlock-repository and airlock-ref" && exit 2
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ inputs.airlock-repository || job.workflow_repository }}
          ref: ${{ inputs.airlock-ref || job.workflow_sha }}
          path: airlock
          persist-credentials: false
      - id: verify
        uses: ./airlock
        env:
          AIRLOCK_REPOSITORY: ${{ inputs.airlock-repository || job.workflow_repository }}
        with:
          mode: verify
          token: ${{ secrets.read-token || github.token }}
          dir: repository
          digest: ${{ inputs.digest }}
          name: ${{ inputs.name }}
          policy: ${{ inputs.policy }}
          repository: ${{ inputs.repository }}
          base: ${{ inputs.base }}
          pull: ${{ inputs.pull }}

  # Shows what publish would do, with the approval card. It runs no repository code and cannot write.
  preview:
    needs: verify
    if: >-
      !cancelled() && (inputs.agent-job || 'success') == 'success' &&
      (needs.verify.result == 'success' || !inputs.verify) && (inputs.dry-run || inputs.environment != '')
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 15
    permissions:
      actions: read
      contents: read
      issues: read
      pull-requests: read
    outputs:
      verdict: ${{ steps.preview.outputs.verdict }}
      refused-rules: ${{ steps.preview.outputs.refused-rules }}
      digest: ${{ steps.preview.outputs.digest }}
      approval-required: ${{ steps.preview.outputs.approval-required }}
    steps:
      - name: Require Airlock's revision
        if: ${{ !(inputs.airlock-repository || job.workflow_repository) || !(inputs.airlock-ref || job.workflow_sha) }}
        shell: bash
        run: echo "::error title=Airlock::this forge does not tell a workflow its own revision; set airlock-repository and airlock-ref" && exit 2
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ inputs.airlock-repository || job.workflow_repository }}
          ref: ${{ inputs.airlock-ref || job.workflow_sha }}
          path: airlock
          persist-credentials: false
      - id: preview
        uses: ./airlock/publish
        env:
          AIRLOCK_REPOSITORY: ${{ inputs.airlock-repository || job.workflow_repository }}
        with:
          dry-run: true
          token: ${{ secrets.read-token || github.token }}
          digest: ${{ inputs.digest }}
          verified: ${{ needs.verify.result == 'success' && inputs.digest || '' }}
          environment: ${{ inputs.environment }}
          name: ${{ inputs.name }}
          policy: ${{ inputs.policy }}
          repository: ${{ inputs.repository }}
          base: ${{ inputs.base }}
          target: ${{ inputs.target }}
          branch-suffix: ${{ inputs.branch-suffix }}
          pull: ${{ inputs.pull }}
          issue: ${{ inputs.issue }}

  # Only makes the run wait. Publish asks the forge who approved which digest.
  approve:
    needs: preview
    if: ${{ !cancelled() && needs.preview.result == 'success' && needs.preview.outputs.approval-required == 'true' && !inputs.dry-run }}
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 5
    environment: ${{ inputs.environment }}
    permissions: {}
    steps:
      - run: echo "The environment let this run through."

  # Has the caller's permissions. A list here would force every caller to grant all of it,
  # even one that only comments, or that publishes as an App.
  # After a job that failed or was cancelled, it runs only to write the status.
  publish:
    needs: [verify, preview, approve]
    if: >-
      !inputs.dry-run && inputs.agent-job != 'skipped' &&
      (!cancelled() || inputs.agent-job == 'cancelled' || contains(needs.*.result, 'cancelled'))
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 30
    outputs:
      verdict: ${{ steps.publish.outputs.verdict }}
      digest: ${{ steps.publish.outputs.digest }}
      approval-required: ${{ steps.publish.outputs.approval-required }}
      pull-request-operation: ${{ steps.publish.outputs.pull-request-operation }}
      pull-request-number: ${{ steps.publish.outputs.pull-request-number }}
      pull-request-url: ${{ steps.publish.outputs.pull-request-url }}
      pull-request-branch: ${{ steps.publish.outputs.pull-request-branch }}
      pull-request-head-sha: ${{ steps.publish.outputs.pull-request-head-sha }}
      pull-request-commits-verified: ${{ steps.publish.outputs.pull-request-commits-verified }}
      comment-ids: ${{ steps.publish.outputs.comment-ids }}
      comment-url: ${{ steps.publish.outputs.comment-url }}
      issue-numbers: ${{ steps.publish.outputs.issue-numbers }}
      issue-url: ${{ steps.publish.outputs.issue-url }}
      review-id: ${{ steps.publish.outputs.review-id }}
      review-url: ${{ steps.publish.outputs.review-url }}
      labels-added: ${{ steps.publish.outputs.labels-added }}
      labels-removed: ${{ steps.publish.outputs.labels-removed }}
      result: ${{ steps.result.outputs.result }}
      ledger-head: ${{ steps.publish.outputs.ledger-head }}
    steps:
      - name: Require Airlock's revision
        if: ${{ !(inputs.airlock-repository || job.workflow_repository) || !(inputs.airlock-ref || job.workflow_sha) }}
        shell: bash
        run: echo "::error title=Airlock::this forge does not tell a workflow its own revision; set airlock-repository and airlock-ref" && exit 2
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ inputs.airlock-repository || job.workflow_repository }}
          ref: ${{ inputs.airlock-ref || job.workflow_sha }}
          path: airlock
          persist-credentials: false
      # An approval is read from the run's own repository, so then the token must reach that too.
      - name: Name the repositories of the App's token
        id: reach
        if: inputs.app-client-id != '' && inputs.repository != ''
        shell: bash
        env:
          REPOSITORY: ${{ inputs.repository }}
          ENVIRONMENT: ${{ inputs.environment }}
        run: |
          [[ $REPOSITORY =~ ^([A-Za-z0-9._-]+)/([A-Za-z0-9._-]+)$ ]] || { echo "::error title=Airlock::repository must be OWNER/NAME" && exit 2; }
          owner=${BASH_REMATCH[1]} names=${BASH_REMATCH[2]}
          if [[ -n $ENVIRONMENT && $owner == "${GITHUB_REPOSITORY%/*}" ]]; then names=$names,${GITHUB_REPOSITORY#*/}; fi
          printf 'owner=%s\nnames=%s\n' "$owner" "$names" >>"$GITHUB_OUTPUT"
      - id: app
        if: inputs.app-client-id != ''
        uses: actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3 # v3.1.1
        with:
          client-id: ${{ inputs.app-client-id }}
          private-key: ${{ secrets.app-private-key }}
          owner: ${{ steps.reach.outputs.owner }}
          repositories: ${{ steps.reach.outputs.names }}
      - id: publish
        uses: ./airlock/publish
        env:
          AIRLOCK_REPOSITORY: ${{ inputs.airlock-repository || job.workflow_repository }}
        with:
          token: ${{ steps.app.outputs.token || secrets.token || github.token }}
          secrets: ${{ secrets.secrets }}
          agent-job: ${{ contains(needs.*.result, 'failure') && 'failure' || contains(needs.*.result, 'cancelled') && 'cancelled' || inputs.agent-job }}
          refused: >-
            ${{ needs.verify.result == 'failure' && needs.verify.outputs.refused-rules ||
            needs.preview.result == 'failure' && needs.preview.outputs.refused-rules ||
            needs.approve.result == 'failure' && 'approval' || inputs.refused }}
          digest: ${{ inputs.digest }}
          verified: ${{ needs.verify.result == 'success' && inputs.digest || '' }}
          environment: ${{ inputs.environment }}
          name: ${{ inputs.name }}
          policy: ${{ inputs.policy }}
          repository: ${{ inputs.repository }}
          base: ${{ inputs.base }}
          target: ${{ inputs.target }}
          branch-suffix: ${{ inputs.branch-suffix }}
          pull: ${{ inputs.pull }}
          issue: ${{ inputs.issue }}
      # JSON has line ends only between its tokens, so it keeps its meaning as one line.
      - name: Pass the result on
        id: result
        if: steps.publish.outputs.result-file != ''
        shell: bash
        env:
          FILE: ${{ steps.publish.outputs.result-file }}
        run: |
          if (($(wc -c <"$FILE") > 400000)); then
            echo "::warning title=Airlock::the result is too long for a job's output; use the publish action's result-file"
          else
            printf 'result=%s\n' "$(tr -d '\r\n' <"$FILE")" >>"$GITHUB_OUTPUT"
          fi
