# The agent works in a job that cannot write. A second job, with no model, publishes what
# .github/airlock/fix-ci.yml allows. After an edit, run: audit workflow .github/workflows/fix-ci.yml
name: "fix-ci"

on:
  # Nothing of the failed run is used but its log, and a fork's run is left out below.
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows: [CI]
    types: [completed]

# A group keeps only its latest waiting run, so each failure has its own.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.workflow_run.id }}

permissions: {}

jobs:
  agent:
    name: Agent
    if: >-
      github.event.workflow_run.conclusion == 'failure' &&
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name == github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    # Keep the model's key in this environment, and limit it to the default branch.
    environment: agent
    permissions:
      contents: read
      actions: read # to read the failed run's log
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
          policy: .github/airlock/fix-ci.yml

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ steps.prepare.outputs.base }}
          persist-credentials: false

      - name: Run the agent
        id: agent
        uses: anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0 # v1.0.200
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          # Without this, the action gets a token of its own that can write.
          github_token: ${{ github.token }}
          claude_args: |
            --max-budget-usd 5
            --allowedTools "${{ steps.prepare.outputs.tools }}"
            --mcp-config '${{ steps.prepare.outputs.mcp-config }}'
            --strict-mcp-config
          prompt: |
            ${{ steps.prepare.outputs.prompt }}

            Your task: find in the log why the run failed, and make the smallest change that mends the
            cause. Never weaken a test. Say in a comment what was wrong, also if you changed nothing.

      - name: Audit
        id: audit
        uses: airlock/airlock@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          policy: .github/airlock/fix-ci.yml
          agent-outcome: ${{ steps.agent.outcome }}
          secrets: ${{ secrets.ANTHROPIC_API_KEY }}

  publish:
    name: Publish
    needs: agent
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # to push the commit
      pull-requests: write # to post on the pull request
    steps:
      - uses: airlock/airlock/publish@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          policy: .github/airlock/fix-ci.yml
          digest: ${{ needs.agent.outputs.digest }}
