# The agent works in a job that cannot write. A second job, with no model, publishes what
# .github/airlock/mention.yml allows. After an edit, run: audit workflow .github/workflows/mention.yml
name: "mention"

on:
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]

# A group keeps only its latest waiting run, so each request has its own.
concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.event.comment.id }}

permissions: {}

jobs:
  agent:
    name: Agent
    # Prepare refuses whoever has no write access. A review comment on a fork's pull request gets no secrets.
    if: >-
      contains(github.event.comment.body, '@claude') &&
      (github.event_name == 'issue_comment' || github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      issues: read # to read the issue
      pull-requests: read # to read the pull request
    outputs:
      digest: ${{ steps.audit.outputs.digest }}
      refused: ${{ steps.prepare.outputs.refused-rules || steps.audit.outputs.refused-rules }}
    steps:
      - name: Prepare
        id: prepare
        uses: airlock/airlock@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          mode: prepare
          agent: claude
          policy: .github/airlock/mention.yml

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ steps.prepare.outputs.base }}
          persist-credentials: false

      - name: Run the agent
        id: agent
        uses: anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0 # v1.0.200
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
          # Without this, the action gets a token of its own that can write.
          github_token: ${{ github.token }}
          claude_args: |
            --max-budget-usd 5
            --allowedTools "${{ steps.prepare.outputs.tools }}"
            --mcp-config '${{ steps.prepare.outputs.mcp-config }}'
            --strict-mcp-config
          prompt: |
            ${{ steps.prepare.outputs.prompt }}

            Your task: do what the comment that mentions @claude asks. Change files only if it asks
            for a change. Answer briefly, and in its thread if it is a review comment.

      - name: Audit
        id: audit
        uses: airlock/airlock@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          policy: .github/airlock/mention.yml
          agent-outcome: ${{ steps.agent.outcome }}
          secrets: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]

  publish:
    name: Publish
    needs: agent
    # Also after a failure or a timeout, to say so in the status.
    if: ${{ needs.agent.result == 'cancelled' || (needs.agent.result != 'skipped' && !cancelled()) }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # to push the commit
      issues: write # to post on the issue
      pull-requests: write # to open a pull request, or post on one
    steps:
      - uses: airlock/airlock/publish@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          policy: .github/airlock/mention.yml
          digest: ${{ needs.agent.outputs.digest }}
          agent-job: ${{ needs.agent.result }}
          refused: ${{ needs.agent.outputs.refused }}
          # Each issue gets a branch of its own.
          branch-suffix: ${{ !github.event.issue.pull_request && github.event.issue.number || '' }}
