on: push
jobs:
  agent:
    runs-on: ubuntu-latest
    outputs:
      digest: ${{ steps.work.outputs.digest }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
      - id: work
        uses: user/composite/work@v1
  publish:
    permissions: {contents: write, pull-requests: write}
    needs: agent
    runs-on: ubuntu-latest
    steps:
      - id: ship
        uses: user/composite/ship@v1
        with:
          digest: ${{ needs.agent.outputs.digest }}
      - run: echo "opened $URL"
        env:
          URL: ${{ steps.ship.outputs.url }}
