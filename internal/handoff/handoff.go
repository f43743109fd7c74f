// Package handoff reads the files that pass from the agent's job to
// the jobs after it. To a reader, everything in them is a claim.
package handoff

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/handoff/ledger"
)

// Format numbers the layout of a handoff and its ledger. Format 1 has the same
// layout, but its body is already rendered, and counts as the agent's own.
const Format = 2

// The files of a handoff. The bundle exists only for a change, and the body
// for a change or where the agent gave one.
const (
	ManifestFile = "handoff.json"
	LedgerFile   = "ledger.jsonl"
	BundleFile   = "change.bundle"
	BodyFile     = "pr-body.md"
)

// ResultFile is where publish leaves the judged result. It is no part of the handoff.
const ResultFile = "result.json"

// Files lists the files of a handoff.
var Files = []string{ManifestFile, LedgerFile, BundleFile, BodyFile}

// Manifest is handoff.json.
type Manifest struct {
	Format       int    `json:"format"`
	Policy       string `json:"policy"`
	PolicyDigest string `json:"policy_digest"`
	Base         string `json:"base,omitzero"` // absent where the policy reads no checkout
	Tree         string `json:"tree,omitzero"` // absent without a change
	AgentOutcome string `json:"agent_outcome"`

	// The agent's raw text, like the body. Each phase renders and cleans it for itself.
	Title     string `json:"title,omitzero"`
	Result    string `json:"result,omitzero"`
	Proposals string `json:"proposals,omitzero"`

	Validators []string `json:"validators,omitempty"` // reported as passed
	LedgerHead string   `json:"ledger_head"`
}

// Handoff is the content of a handoff's folder.
type Handoff struct {
	Manifest
	Body   string
	Change *change.Change // nil without a change
	Ledger *ledger.Ledger
}

// Encode returns the file.
func (m Manifest) Encode() []byte {
	// Only invalid UTF-8 could fail, and the option replaces it.
	data, _ := json.Marshal(m, jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	return append(data, '\n')
}

// Digest binds the policy, base, tree, text and proposals. It is the SHA-256
// of the manifest's length, the manifest as audit writes it, and the body. The
// bundle is bound through the tree's ID, and the ledger through its head.
func (h *Handoff) Digest() string {
	manifest := h.Encode()
	sum := sha256.Sum256(fmt.Appendf(nil, "%d\n%s%s", len(manifest), manifest, h.Body))
	return hex.EncodeToString(sum[:])
}
