# The agent works in a job that cannot write. A second job, with no model, publishes what
# [[.Policy]] allows. After an edit, run: audit workflow [[.Workflow]]
name: [[quote .Name]]

on:
[[- if eq .Job "change"]]
  workflow_dispatch:
    inputs:
      dry-run:
        description: Skip the model and publish nothing, to try the set-up.
        type: boolean
        default: false
  # schedule:
  #   - cron: "17 3 * * *"

# One run at a time, since all runs share a branch.
concurrency:
  group: ${{ github.workflow }}-${{ inputs.dry-run == true }}
[[- else if eq .Job "mention"]]
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]

# A group keeps only its latest waiting run, so each request has its own.
concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.event.comment.id }}
[[- else if eq .Job "review"]]
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review]

# A push to the pull request ends the review of its earlier head.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
  cancel-in-progress: true
[[- else if eq .Job "triage"]]
  issues:
    types: [opened]

concurrency:
  group: ${{ github.workflow }}-${{ github.event.issue.number }}
[[- else]]
  # Nothing of the failed run is used but its log, and a fork's run is left out below.
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows: [CI]
    types: [completed]

# A group keeps only its latest waiting run, so each failure has its own.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.workflow_run.id }}
[[- end]]

permissions: {}

jobs:
  agent:
    name: Agent
[[- if eq .Job "mention"]]
    # Prepare refuses whoever has no write access. A review comment on a fork's pull request gets no secrets.
    if: >-
      contains(github.event.comment.body, '@[[.Agent]]') &&
      (github.event_name == 'issue_comment' || github.event.pull_request.head.repo.full_name == github.repository)
[[- else if eq .Job "review"]]
    # A run for a fork or for Dependabot gets no secrets.
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository &&
      github.event.pull_request.user.login != 'dependabot[bot]' &&
      !github.event.pull_request.draft
[[- else if eq .Job "fix-ci"]]
    if: >-
      github.event.workflow_run.conclusion == 'failure' &&
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name == github.repository
[[- end]]
    runs-on: ubuntu-24.04
    timeout-minutes: [[if .Job.ChangesFiles]]30[[else]]15[[end]]
[[- if .Job.HasEnvironment]]
    # Keep the model's key in this environment, and limit it to the default branch.
    environment: agent
[[- end]]
    permissions:
      contents: read
[[- if eq .Job "fix-ci"]]
      actions: read # to read the failed run's log
[[- end]]
[[- if eq .Job "mention" "triage"]]
      issues: read # to read the issue
[[- end]]
[[- if eq .Job "mention" "review" "fix-ci"]]
      pull-requests: read # to read the pull request
[[- end]]
    outputs:
      digest: ${{ steps.audit.outputs.digest }}
[[- if eq .Job "mention"]]
      refused: ${{ steps.prepare.outputs.refused-rules || steps.audit.outputs.refused-rules }}
[[- end]]
    steps:
      - name: Prepare
        id: prepare
        uses: [[.Action]]
        with:
          mode: prepare
          agent: [[.Agent]]
          policy: [[.Policy]]

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ steps.prepare.outputs.base }}
          persist-credentials: false

      - name: Run the agent
        id: agent
[[- if eq .Job "change"]]
        if: ${{ !inputs.dry-run }}
[[- end]]
[[- if eq .Agent "claude"]]
        uses: anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0 # v1.0.200
        with:
          anthropic_api_key: [[template "key" .]]
          # Without this, the action gets a token of its own that can write.
          github_token: ${{ github.token }}
[[- if eq .Job "change"]]
          # One of these can be a schedule's actor.
          allowed_bots: github-actions,github-merge-queue
[[- else if eq .Job "review"]]
          # Review a bot's pull request too.
          allowed_bots: "*"
[[- else if eq .Job "triage"]]
          # Anyone who opens an issue spends this run's budget. The policy's requesters can narrow that.
          allowed_non_write_users: "*"
          allowed_bots: "*"
[[- end]]
          claude_args: |
            --max-budget-usd [[if .Job.ChangesFiles]]5[[else]]2[[end]]
            --allowedTools "${{ steps.prepare.outputs.tools }}"
            --mcp-config '${{ steps.prepare.outputs.mcp-config }}'
            --strict-mcp-config
[[- else if eq .Agent "codex"]]
        # Later releases are reported to hang after the agent ends.
        uses: openai/codex-action@52fe01ec70a42f454c9d2ebd47598f9fd6893d56 # v1.11
        with:
          openai-api-key: [[template "key" .]]
          codex-version: 0.169.0
[[- if eq .Job "change"]]
          # One of these can be a schedule's actor.
          allow-bot-users: github-actions,github-merge-queue
[[- else if eq .Job "review"]]
          # Review a bot's pull request too.
          allow-users: "*"
[[- else if eq .Job "triage"]]
          # Anyone who opens an issue spends this run's budget. The policy's requesters can narrow that.
          allow-users: "*"
[[- end]]
          # Codex has no list of tools. It runs commands with no network and no sudo.
          sandbox: [[if .Job.ChangesFiles]]workspace-write[[else]]read-only[[end]]
          safety-strategy: drop-sudo
          codex-home: ${{ steps.prepare.outputs.mcp-config }}
[[- else]]
        uses: google-github-actions/run-gemini-cli@f77273f4c914e4bf38440cf36a0369cb64a37489 # v0.1.22
        env:
          # The action puts the settings in the checkout, and Gemini reads them only if it trusts that.
          GEMINI_CLI_TRUST_WORKSPACE: "true"
        with:
          gemini_api_key: [[template "key" .]]
          gemini_cli_version: 0.61.0
          settings: |
            {
              "model": {"maxSessionTurns": 40},
              "tools": {"core": [${{ steps.prepare.outputs.tools }}]},
              "mcpServers": ${{ steps.prepare.outputs.mcp-config }}
            }
[[- end]]
          prompt: |
            ${{ steps.prepare.outputs.prompt }}
[[- "\n"]]
[[- if eq .Job "change"]]
            Your task: correct what is wrong or out of date in the files that you may change.
[[- else if eq .Job "mention"]]
            Your task: do what the comment that mentions @[[.Agent]] asks. Change files only if it asks
            for a change. Answer briefly, and in its thread if it is a review comment.
[[- else if eq .Job "review"]]
            Your task: review this pull request for bugs, and read the code around each change. In an
            inline comment, say what input goes wrong and how to fix it. Leave style to the linters.
            End with a review of a few sentences that says what you checked and what you found.
[[- else if eq .Job "triage"]]
            Your task: label this issue. Find the code and docs that it concerns, and say in one comment
            what the likely cause is and what the report lacks. Leave the comment out if it adds nothing.
[[- else]]
            Your task: find in the log why the run failed, and make the smallest change that mends the
            cause. Never weaken a test. Say in a comment what was wrong, also if you changed nothing.
[[- end]]

      - name: Audit
        id: audit
        uses: [[.Action]]
        with:
          policy: [[.Policy]]
          agent-outcome: ${{ steps.agent.outcome }}
          secrets: [[template "key" .]]

  publish:
    name: Publish
    needs: agent
[[- if eq .Job "change"]]
    if: ${{ !inputs.dry-run }}
[[- else if eq .Job "mention"]]
    # Also after a failure or a timeout, to say so in the status.
    if: ${{ needs.agent.result == 'cancelled' || (needs.agent.result != 'skipped' && !cancelled()) }}
[[- end]]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
[[- if .Job.ChangesFiles]]
      contents: write # to push the commit
[[- else]]
      contents: read # to read the policy
[[- end]]
[[- if eq .Job "mention" "triage"]]
      issues: write # to post on the issue
[[- end]]
[[- if eq .Job "change"]]
      pull-requests: write # to open the pull request
[[- else if eq .Job "mention"]]
      pull-requests: write # to open a pull request, or post on one
[[- else if ne .Job "triage"]]
      pull-requests: write # to post on the pull request
[[- end]]
    steps:
      - uses: [[.Action.Repository]]/publish@[[.Action.Commit]]
        with:
          policy: [[.Policy]]
          digest: ${{ needs.agent.outputs.digest }}
[[- if eq .Job "mention"]]
          agent-job: ${{ needs.agent.result }}
          refused: ${{ needs.agent.outputs.refused }}
          # Each issue gets a branch of its own.
          branch-suffix: ${{ !github.event.issue.pull_request && github.event.issue.number || '' }}
[[- end]]
[[define "key" -]]
${{ secrets.[[.Secret]] }}[[if not .Job.HasEnvironment]] # zizmor: ignore[secrets-outside-env][[end]]
[[- end -]]
