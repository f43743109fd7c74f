# shellcheck shell=bash
# An MCP client for a scripted agent. It starts the server that $MCP_CONFIG names, in Claude's format.

mapfile -t mcp_command < <(jq -r '.mcpServers.airlock | .command, .args[]' <<<"$MCP_CONFIG")
coproc mcp_server { env -i "${mcp_command[@]}"; }
# A pipeline cannot use a coprocess's own descriptors.
exec {mcp_replies}<&"${mcp_server[0]}" {mcp_requests}>&"${mcp_server[1]}"

# mcp_request METHOD PARAMETERS prints the reply.
mcp_request() {
  local reply
  jq -cn --arg id "$SRANDOM" --arg method "$1" --argjson params "$2" '{jsonrpc: "2.0", $id, $method, $params}' >&"$mcp_requests"
  while read -r -t 120 reply <&"$mcp_replies"; do
    if jq -ec 'select(has("id"))' <<<"$reply"; then return; fi
  done
  return 1
}

# tool NAME [ARGUMENTS] prints the tool's answer, and fails if that is an error.
tool() {
  mcp_request tools/call "{\"name\": \"$1\", \"arguments\": ${2:-"{}"}}" |
    jq -er 'if .error or .result.isError then halt_error else .result.content[].text end'
}

mcp_request initialize '{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "script", "version": "1"}}' >/dev/null
echo '{"jsonrpc": "2.0", "method": "notifications/initialized"}' >&"$mcp_requests"
