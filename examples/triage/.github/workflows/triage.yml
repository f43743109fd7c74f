# The agent works in a job that cannot write. A second job, with no model, publishes what
# .github/airlock/triage.yml allows. After an edit, run: audit workflow .github/workflows/triage.yml
name: "triage"

on:
  issues:
    types: [opened]

concurrency:
  group: ${{ github.workflow }}-${{ github.event.issue.number }}

permissions: {}

jobs:
  agent:
    name: Agent
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    # Keep the model's key in this environment, and limit it to the default branch.
    environment: agent
    permissions:
      contents: read
      issues: read # to read the issue
    outputs:
      digest: ${{ steps.audit.outputs.digest }}
    steps:
      - name: Prepare
        id: prepare
        uses: airlock/airlock@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          mode: prepare
          agent: claude
          policy: .github/airlock/triage.yml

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
          # Anyone who opens an issue spends this run's budget. The policy's requesters can narrow that.
          allowed_non_write_users: "*"
          allowed_bots: "*"
          claude_args: |
            --max-budget-usd 2
            --allowedTools "${{ steps.prepare.outputs.tools }}"
            --mcp-config '${{ steps.prepare.outputs.mcp-config }}'
            --strict-mcp-config
          prompt: |
            ${{ steps.prepare.outputs.prompt }}

            Your task: label this issue. Find the code and docs that it concerns, and say in one comment
            what the likely cause is and what the report lacks. Leave the comment out if it adds nothing.

      - name: Audit
        id: audit
        uses: airlock/airlock@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          policy: .github/airlock/triage.yml
          agent-outcome: ${{ steps.agent.outcome }}
          secrets: ${{ secrets.ANTHROPIC_API_KEY }}

  publish:
    name: Publish
    needs: agent
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read # to read the policy
      issues: write # to post on the issue
    steps:
      - uses: airlock/airlock/publish@cecbf27890daf6fed2950d45950baa44a02d22d9
        with:
          policy: .github/airlock/triage.yml
          digest: ${{ needs.agent.outputs.digest }}
