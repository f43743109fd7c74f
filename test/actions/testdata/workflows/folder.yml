on: push
jobs:
  agent:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
      - uses: anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0
      - uses: airlock/airlock@0000000000000000000000000000000000000000
        with: {handoff: my handoff}
      - run: mv "my handoff" "$HOME/carried"
  publish:
    permissions: {contents: write, pull-requests: write}
    needs: agent
    runs-on: ubuntu-latest
    steps:
      - run: mv "$HOME/carried" "my handoff"
      - uses: airlock/airlock/publish@0000000000000000000000000000000000000000
        with: {handoff: my handoff}
