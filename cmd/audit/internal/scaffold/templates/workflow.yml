# The agent works in a job that cannot write. A second job, with no model, publishes what
# [[.Policy]] allows. After an edit, run: audit workflow [[.Workflow]]
name: [[quote .Name]]

on:
  workflow_dispatch:
    inputs:
      dry-run:
        description: Skip the model and publish nothing, to try the set-up.
        type: boolean
        default: false
  # schedule:
  #   - cron: "17 3 * * *"

permissions: {}

# One run at a time, since all runs share a branch.
concurrency:
  group: ${{ github.workflow }}
  cancel-in-progress: false

jobs:
  agent:
    name: Agent
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # Keep the model's key in this environment, and limit it to the default branch.
    environment: agent
    permissions:
      contents: read
    outputs:
      digest: ${{ steps.audit.outputs.digest }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Install audit
        uses: [[.Action.Repository]]@[[.Action.Commit]]
        with:
          mode: install

      - name: Write the agent's contract from the policy
        run: |
          mkdir -p [[.Folder]]
          audit prompt[[.PolicyFlag]] --agent [[.Agent]] --proposals [[.Proposals]] > [[.Contract]]

      - name: Run the agent
        id: agent
        if: ${{ !inputs.dry-run }}
[[- if eq .Agent "claude"]]
        uses: anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0 # v1.0.200
        with:
          anthropic_api_key: ${{ secrets.[[.Secret]] }}
          # Without this, the action gets a token of its own that can write.
          github_token: ${{ github.token }}
          prompt: |
            [[template "prompt" .]]
          claude_args: |
            --max-turns 40
            --max-budget-usd 5
            --allowedTools "[[.Tools]]"
[[- else if eq .Agent "codex"]]
        uses: openai/codex-action@86365089eb2b84e0a8fb0717b304f8bdcb13b20e # v1.12
        with:
          openai-api-key: ${{ secrets.[[.Secret]] }}
          # Codex has no list of tools. It runs commands with no network and no sudo.
          sandbox: workspace-write
          safety-strategy: drop-sudo
          prompt: |
            [[template "prompt" .]]
[[- else]]
        env:
          GEMINI_API_KEY: ${{ secrets.[[.Secret]] }}
          # No shell: Gemini cannot be held to an exact command.
          SETTINGS: |
            {
              "security": {"auth": {"selectedType": "gemini-api-key"}},
              "model": {"maxSessionTurns": 40},
              "tools": {"core": [[.ToolsJSON]]}
            }
          PROMPT: |
            [[template "prompt" .]]
        # Its reply stays out of the log, where the runner would obey commands in it.
        run: |
          mkdir -p ~/.gemini
          echo "$SETTINGS" > ~/.gemini/settings.json
          npx --yes @google/gemini-cli@0.72.0 --skip-trust --allowed-tools "[[.Tools]]" \
            --prompt "$PROMPT" > "$RUNNER_TEMP/reply.txt"
[[- end]]

      - name: Audit
        id: audit
        uses: [[.Action.Repository]]@[[.Action.Commit]]
        with:
          policy: [[.Policy]]
          agent-outcome: ${{ steps.agent.outcome }}
          proposals-file: [[.Proposals]]
          secrets: ${{ secrets.[[.Secret]] }}

  publish:
    name: Publish
    needs: agent
    if: ${{ !inputs.dry-run }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # to push the agent's branch
      pull-requests: write # to open its pull request
    steps:
      - uses: [[.Action.Repository]]/publish@[[.Action.Commit]]
        with:
          policy: [[.Policy]]
          digest: ${{ needs.agent.outputs.digest }}
[[define "prompt" -]]
            Read [[.Contract]] first, and keep to it.

            Your task: correct what is wrong or out of date in the files that you may change.
[[- end -]]
