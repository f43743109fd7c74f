// Package agents tests the agent's side through the real binaries: audit prepare, audit mcp and
// audit --brief, and with the e2e tag also the real Claude Code, Codex and Gemini programs.
package agents
