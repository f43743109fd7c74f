# The agent works in a job that cannot write. A second job, with no model, publishes what
# .github/airlock/review.yml allows. After an edit, run: audit workflow .github/workflows/review.yml
name: "review"

on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review]

# A push to the pull request ends the review of its earlier head.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
  cancel-in-progress: true

permissions: {}

jobs:
  agent:
    name: Agent
    # A run for a fork or for Dependabot gets no secrets.
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository &&
      github.event.pull_request.user.login != 'dependabot[bot]' &&
      !github.event.pull_request.draft
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: read # to read the pull request
    outputs:
      digest: ${{ steps.audit.outputs.digest }}
    steps:
      - name: Prepare
        id: prepare
        uses: airlock/airlock@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          mode: prepare
          agent: claude
          policy: .github/airlock/review.yml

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
          # Review a bot's pull request too.
          allowed_bots: "*"
          claude_args: |
            --max-budget-usd 2
            --allowedTools "${{ steps.prepare.outputs.tools }}"
            --mcp-config '${{ steps.prepare.outputs.mcp-config }}'
            --strict-mcp-config
          prompt: |
            ${{ steps.prepare.outputs.prompt }}

            Your task: review this pull request for bugs, and read the code around each change. In an
            inline comment, say what input goes wrong and how to fix it. Leave style to the linters.
            End with a review of a few sentences that says what you checked and what you found.

      - name: Audit
        id: audit
        uses: airlock/airlock@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          policy: .github/airlock/review.yml
          agent-outcome: ${{ steps.agent.outcome }}
          secrets: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]

  publish:
    name: Publish
    needs: agent
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read # to read the policy
      pull-requests: write # to post on the pull request
    steps:
      - uses: airlock/airlock/publish@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          policy: .github/airlock/review.yml
          digest: ${{ needs.agent.outputs.digest }}
