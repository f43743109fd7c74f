# Runs the five jobs with a scripted agent against this repository, and checks what Airlock assumes of
# GitHub. Start it by hand on the default branch, after allowing Actions to create pull requests.
# It leaves one closed issue and a few closed pull requests, which GitHub does not let it delete.
#
# This workflow has itself run only under act, against a stand-in for GitHub.
# It names each issue and pull request, since what a job's token writes starts no run. So it does not
# show the events themselves, a failed run's log, forks, approvals, Apps or a ruleset's refusals.
name: Live check

on: workflow_dispatch

permissions: {}

concurrency: live

env:
  LIVE_RUN: ${{ github.run_id }}-${{ github.run_attempt }}
  DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
  AIRLOCK_REPOSITORY: ${{ github.repository }}

jobs:
  set-up:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions: {contents: write, issues: write, pull-requests: write}
    outputs:
      issue: ${{ steps.made.outputs.issue }}
      mention: ${{ steps.made.outputs.mention }}
      review: ${{ steps.made.outputs.review }}
      fix-ci: ${{ steps.made.outputs.fix-ci }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {path: airlock, persist-credentials: false}
      - id: made
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: airlock/.github/live/set-up.sh >>"$GITHUB_OUTPUT"

  agent:
    needs: set-up
    strategy:
      fail-fast: false
      matrix:
        job: [change, mention, review, triage]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions: {contents: read, issues: read, pull-requests: read}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {path: airlock, persist-credentials: false}
      - uses: ./airlock/.github/live/agent
        with:
          job: ${{ matrix.job }}
          pull: ${{ matrix.job == 'mention' && needs.set-up.outputs.mention || '' }}
          issue: ${{ matrix.job == 'review' && needs.set-up.outputs.review || matrix.job == 'triage' && needs.set-up.outputs.issue || '' }}

  # Each handoff is published twice, and the check then finds each thing once.
  publish:
    needs: [set-up, agent]
    strategy:
      fail-fast: false
      max-parallel: 1
      matrix:
        time: [1, 2]
        job: [change, mention, review, triage]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions: {contents: write, issues: write, pull-requests: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {path: airlock, persist-credentials: false}
      - uses: ./airlock/publish
        with:
          name: ${{ matrix.job }}
          policy: .github/live/policies/${{ matrix.job }}.yml
          branch-suffix: ${{ matrix.job == 'change' && env.LIVE_RUN || '' }}
          pull: ${{ matrix.job == 'mention' && needs.set-up.outputs.mention || '' }}
          issue: ${{ matrix.job == 'review' && needs.set-up.outputs.review || matrix.job == 'triage' && needs.set-up.outputs.issue || '' }}

  fix-ci-agent:
    needs: set-up
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions: {contents: read, issues: read, pull-requests: read}
    outputs:
      digest: ${{ steps.agent.outputs.digest }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {path: airlock, persist-credentials: false}
      - id: agent
        uses: ./airlock/.github/live/agent
        with:
          job: fix-ci
          pull: ${{ needs.set-up.outputs.fix-ci }}

  fix-ci-publish:
    needs: [set-up, fix-ci-agent]
    uses: ./.github/workflows/publish.yml
    permissions: {actions: read, contents: write, issues: read, pull-requests: write}
    with:
      digest: ${{ needs.fix-ci-agent.outputs.digest }}
      name: fix-ci
      policy: .github/live/policies/fix-ci.yml
      pull: ${{ needs.set-up.outputs.fix-ci }}

  # The last step of each of these two jobs is meant to fail.
  refused-agent:
    needs: set-up
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions: {contents: read, issues: read, pull-requests: read}
    outputs:
      outcome: ${{ steps.agent.outcome }}
      refused: ${{ steps.agent.outputs.refused-rules }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {path: airlock, persist-credentials: false}
      - id: agent
        continue-on-error: true
        uses: ./airlock/.github/live/agent
        with:
          job: refused
          issue: ${{ needs.set-up.outputs.issue }}

  refused-publish:
    needs: [set-up, refused-agent]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions: {contents: read, issues: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {path: airlock, persist-credentials: false}
      - continue-on-error: true
        uses: ./airlock/publish
        with:
          name: refused
          policy: .github/live/policies/refused.yml
          branch-suffix: ${{ env.LIVE_RUN }}
          issue: ${{ needs.set-up.outputs.issue }}
          agent-job: ${{ needs.refused-agent.outputs.outcome }}
          refused: ${{ needs.refused-agent.outputs.refused }}

  check:
    needs: [set-up, publish, fix-ci-publish, refused-publish]
    if: ${{ !cancelled() && needs.set-up.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions: {contents: write, issues: write, pull-requests: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false}
      - run: for program in audit publish; do scripts/install.sh "$program" "$RUNNER_TEMP/bin"; done
      - env:
          GITHUB_TOKEN: ${{ github.token }}
          ISSUE: ${{ needs.set-up.outputs.issue }}
          MENTION: ${{ needs.set-up.outputs.mention }}
          REVIEW: ${{ needs.set-up.outputs.review }}
          FIX_CI: ${{ needs.set-up.outputs.fix-ci }}
        run: PATH=$RUNNER_TEMP/bin:$PATH .github/live/check.sh

  clean-up:
    needs: check
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions: {contents: write, issues: write, pull-requests: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {path: airlock, persist-credentials: false}
      - env:
          GITHUB_TOKEN: ${{ github.token }}
        run: airlock/.github/live/clean-up.sh
