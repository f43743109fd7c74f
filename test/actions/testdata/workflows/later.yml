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
      - id: audit
        uses: airlock/airlock@0000000000000000000000000000000000000000
        with:
          result: ${{ steps.agent.outputs.structured_output }}
          proposals: |
            {"type": "add_comment", "body": "Noted."}
            {"type": "create_issue", "title": "A fault", "body": "It crashes."}
  call:
    needs: agent
    uses: airlock/airlock/.github/workflows/publish.yml@0000000000000000000000000000000000000000
    permissions: {actions: read, contents: read, issues: write, pull-requests: read}
    with:
      digest: ${{ needs.agent.outputs.digest }}
      issue: "1"
  later:
    needs: call
    runs-on: ubuntu-latest
    steps:
      - run: 'echo "later: $TEXT $POSTED"'
        env:
          TEXT: ${{ toJSON(fromJSON(needs.call.outputs.result).text) }}
          POSTED: ${{ needs.call.outputs.issue-numbers }} ${{ needs.call.outputs.comment-ids }} ${{ needs.call.outputs.issue-url }} ${{ needs.call.outputs.comment-url }}
