name: Stand-in for anthropics/claude-code-action
description: Runs the test's script in the model's place. What that prints is the structured output, and it calls MCP tools as `tool NAME JSON`.
inputs:
  claude_args: {description: Only --mcp-config is read., default: ""}
outputs:
  structured_output: {description: As upstream., value: "${{ steps.agent.outputs.result }}"}
runs:
  using: composite
  steps:
    - name: Stand in
      id: agent
      shell: bash
      env:
        ARGUMENTS: ${{ inputs.claude_args }}
      run: |
        MCP_CONFIG=$(sed -n "s/^--mcp-config '\(.*\)'$/\1/p" <<<"$ARGUMENTS")
        if [[ -n $MCP_CONFIG ]]; then source "$TEST_AIRLOCK/.github/live/agent/mcp.sh"; fi
        result=$(set -e; source "$TEST_AGENT")
        printf 'result<<END\n%s\nEND\n' "$result" >>"$GITHUB_OUTPUT"
