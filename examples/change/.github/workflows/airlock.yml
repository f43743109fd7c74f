# The agent works in a job that cannot write. A second job, with no model, publishes what
# .github/airlock.yml allows. After an edit, run: audit workflow .github/workflows/airlock.yml
name: "airlock"

on:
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

permissions: {}

jobs:
  agent:
    name: Agent
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    # Keep the model's key in this environment, and limit it to the default branch.
    environment: agent
    permissions:
      contents: read
    outputs:
      digest: ${{ steps.audit.outputs.digest }}
    steps:
      - name: Prepare
        id: prepare
        uses: airlock/airlock@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          mode: prepare
          agent: claude
          policy: .github/airlock.yml

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ steps.prepare.outputs.base }}
          persist-credentials: false

      - name: Run the agent
        id: agent
        if: ${{ !inputs.dry-run }}
        uses: anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0 # v1.0.200
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          # Without this, the action gets a token of its own that can write.
          github_token: ${{ github.token }}
          # One of these can be a schedule's actor.
          allowed_bots: github-actions,github-merge-queue
          claude_args: |
            --max-budget-usd 5
            --allowedTools "${{ steps.prepare.outputs.tools }}"
            --mcp-config '${{ steps.prepare.outputs.mcp-config }}'
            --strict-mcp-config
          prompt: |
            ${{ steps.prepare.outputs.prompt }}

            Your task: correct what is wrong or out of date in the files that you may change.

      - name: Audit
        id: audit
        uses: airlock/airlock@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          policy: .github/airlock.yml
          agent-outcome: ${{ steps.agent.outcome }}
          secrets: ${{ secrets.ANTHROPIC_API_KEY }}

  publish:
    name: Publish
    needs: agent
    if: ${{ !inputs.dry-run }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # to push the commit
      pull-requests: write # to open the pull request
    steps:
      - uses: airlock/airlock/publish@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          policy: .github/airlock.yml
          digest: ${{ needs.agent.outputs.digest }}
