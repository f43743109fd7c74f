name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version-file: go.mod
          cache: false
      - name: Install micromamba
        run: '"$CONDA/bin/conda" create -qy -p "$RUNNER_TEMP/micromamba" --override-channels -c conda-forge micromamba=2.9.0'
      # As root, for apt, the network namespace and buildah.
      - run: sudo -H env "PATH=$PATH:$RUNNER_TEMP/micromamba/bin" .ci/run

  # The actions' scripts meet each runner's own bash only here.
  install:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./
        env:
          AIRLOCK_REPOSITORY: ${{ github.repository }}
        with:
          mode: install
      - run: audit --version
        shell: bash
