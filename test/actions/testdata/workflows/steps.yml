on: push
jobs:
  agent:
    runs-on: ubuntu-latest
    outputs:
      digest: ${{ steps.audit.outputs.digest }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
      - id: agent
        uses: anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0
        continue-on-error: true
      - run: env | sort >"$RUNNER_TEMP/before"
      - id: audit
        uses: airlock/airlock@0000000000000000000000000000000000000000
        with:
          agent-outcome: ${{ steps.agent.outcome }}
          title: --it's "$(echo quoted)"
          body: |
            First line.

            Second `line`.
          secrets: ${{ secrets.ANTHROPIC_API_KEY }}
      - name: The job's Go and PATH are as they were
        run: diff <(grep -E '^(C?GO|PATH=)' "$RUNNER_TEMP/before") <(env | sort | grep -E '^(C?GO|PATH=)')
  publish:
    permissions: {contents: write, pull-requests: write}
    needs: agent
    runs-on: ubuntu-latest
    steps:
      - id: publish
        uses: airlock/airlock/publish@0000000000000000000000000000000000000000
        with:
          digest: ${{ needs.agent.outputs.digest }}
      - run: echo "outputs $OUTPUTS."
        env:
          OUTPUTS: ${{ steps.publish.outputs.pull-request-operation }} ${{ steps.publish.outputs.pull-request-number }} ${{ steps.publish.outputs.ledger-head }}
