on: push
jobs:
  publish:
    permissions: {contents: write, pull-requests: write}
    runs-on: ubuntu-latest
    steps:
      - uses: airlock/airlock/publish@0000000000000000000000000000000000000000
        with: {INPUTS}
