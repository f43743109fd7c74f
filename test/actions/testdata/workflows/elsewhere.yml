on: push
jobs:
  agent:
    runs-on: ubuntu-latest
    permissions: {contents: read}
    outputs:
      digest: ${{ steps.audit.outputs.digest }}
    steps:
      - id: prepare
        uses: airlock/airlock@0000000000000000000000000000000000000000
        with:
          mode: prepare
          repository: ${{ vars.DOCS }}
          dir: docs site
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
        with:
          repository: ${{ vars.DOCS }}
          ref: ${{ steps.prepare.outputs.base }}
          path: docs site
      - uses: anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0
        with:
          claude_args: --mcp-config '${{ steps.prepare.outputs.mcp-config }}'
      - id: audit
        uses: airlock/airlock@0000000000000000000000000000000000000000
        with:
          dir: docs site
  publish:
    needs: agent
    runs-on: ubuntu-latest
    permissions: {contents: write, pull-requests: write}
    steps:
      - uses: airlock/airlock/publish@0000000000000000000000000000000000000000
        with:
          digest: ${{ needs.agent.outputs.digest }}
          repository: ${{ vars.DOCS }}
