name: Prices

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      products:
        description: How many products to check.
        type: number
        default: 20
      region:
        type: choice
        options: [eu, us, asia]
        default: eu
      note:
        type: string
        default: nightly
      dry-run:
        type: boolean
        default: false

permissions: {}

concurrency:
  group: prices

env:
  TZ: UTC

jobs:
  agent:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      digest: ${{ steps.audit.outputs.digest }}
    steps:
      - uses: actions/checkout@1111111111111111111111111111111111111111
        with:
          persist-credentials: false
      - name: Prepare
        run: echo ready
      - id: agent
        if: ${{ !inputs.dry-run }}
        timeout-minutes: 20
        uses: anthropics/claude-code-action@2222222222222222222222222222222222222222
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          github_token: ${{ github.token }}
          prompt: |
            Check ${{ inputs.products }} prices in ${{ inputs.region }}.
            Cite a source for each.
          claude_args: |
            --model sonnet
            --max-turns 40
            --max-budget-usd 2.5
            --allowedTools "Read,Edit(./data/prices.json),WebFetch(domain:shop.example.com),Bash(audit)"
            --disallowedTools "WebSearch"
            --json-schema '{"type": "object"}'
      - id: audit
        uses: octo/airlock@3333333333333333333333333333333333333333
        with:
          agent-outcome: ${{ steps.agent.outcome }}
          result: ${{ steps.agent.outputs.structured_output }}
          secrets: ${{ secrets.ANTHROPIC_API_KEY }}

  publish:
    needs: agent
    if: ${{ !inputs.dry-run }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: octo/airlock/publish@3333333333333333333333333333333333333333
        with:
          digest: ${{ needs.agent.outputs.digest }}
          token: ${{ secrets.PUBLISH_TOKEN }}
