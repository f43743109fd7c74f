on: push
jobs:
  agent:
    strategy:
      max-parallel: 1
      matrix:
        include: [{page: a, name: "docs/*"}, {page: b, name: "docs/?"}]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
      - run: echo "Attempt $GITHUB_RUN_ATTEMPT." >"docs/$PAGE.md"
        env:
          PAGE: ${{ matrix.page }}
      - uses: airlock/airlock@0000000000000000000000000000000000000000
        with:
          name: ${{ matrix.name }}
  publish:
    permissions: {contents: write, pull-requests: write}
    needs: agent
    strategy:
      max-parallel: 1
      matrix:
        include: [{page: a, name: "docs/*"}, {page: b, name: "docs/?"}]
    runs-on: ubuntu-latest
    steps:
      - uses: airlock/airlock/publish@0000000000000000000000000000000000000000
        with:
          name: ${{ matrix.name }}
          branch-suffix: ${{ matrix.page }}
