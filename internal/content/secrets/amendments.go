package secrets

import (
	"bytes"
	"strings"
	"unicode"
)

// Pieces from which gitleaks builds most of its expressions.
const (
	// namePrefix is the part of a variable's name before the keyword. It never
	// decides a match, and without it a match begins at its keyword.
	namePrefix = `[\w.-]{0,50}?`
	// blankEnd lets a key end only at a blank, a quote or a semicolon.
	blankEnd = `(?:[\x60'"\s;]|\\[nr]|$)`
)

// What stands in for blankEnd. A key with a prefix of its own ends at any
// punctuation; a value known only by its name, not at what continues a call, a
// path or a longer value.
const (
	keyEnd   = `(?:\W|$)`
	valueEnd = `(?:[^\w(/+=-]|$)`
)

// The words of a name in camel case.
const (
	firstWord = `[A-Za-z][a-z]{2,}`
	nextWord  = `[A-Z][a-z]{2,}`
)

const (
	wholeMatch = -1  // as a SecretGroup
	nearby     = 512 // as a reach
)

// amend fits a rule to a gate, which must not miss a key in a sentence, nor
// refuse a program for its names.
func (r *rule) amend() {
	r.kind = Provider
	end := keyEnd
	if strings.Contains(r.Regex, namePrefix) {
		r.Regex = strings.ReplaceAll(r.Regex, namePrefix, "")
		end, r.doubtful = valueEnd, hasNoDigit
	}

	switch r.ID {
	case "generic-api-key":
		r.kind, end = Generic, blankEnd
		r.allow(`^(?:[a-z]+\.)?` + firstWord + `(?:` + nextWord + `)*(?:Key|Token)(?:` + nextWord + `)*\d{1,4}$`) // newSigningKey256
		goSum := &allowlist{RegexTarget: "match", Regexes: []string{` h1:[A-Za-z0-9+/]{43}=`}}
		r.Allowlists = append(r.Allowlists, goSum)
	case "curl-auth-header", "curl-auth-user": // Bearer YOUR_TOKEN
		r.doubtful = hasNoDigit
	case "private-key": // code that handles PEM, or an example with dots for a body
		r.doubtful = func(key []byte) bool { return !keyMaterial().Match(key) }
	case "vault-service-token": // a member of a variable called s
		end, r.doubtful = valueEnd, func(token []byte) bool { return memberOfS().Match(token) }
		r.allow(`^s\.` + firstWord + `(?:` + nextWord + `|\d{1,3})+$`)
	case "square-access-token": // base64 of mostly zeros
		r.Entropy = 4
	case "sourcegraph-access-token": // it would take any commit's ID for a token
		r.Regex = strings.Replace(r.Regex, `|[a-fA-F0-9]{40})`, `)`, 1)
	case "jwt":
		r.Regex = strings.Replace(r.Regex, `\.(?:`, `\.(?:`+detachedSignature+`|`, 1)
		r.doubtful = provesNothing
	case "jwt-base64": // its groups are not the secret
		r.SecretGroup = wholeMatch
	case "microsoft-teams-webhook":
		r.SecretGroup, r.reach = wholeMatch, nearby
	case "kubernetes-secret-yaml": // kubectl prints the data, however long, before the kind
		r.reach = 16 << 10
	case "airtable-personnal-access-token": // its shape is enough
		r.Keywords = []string{"pat"}
	case "lob-api-key", "lob-pub-api-key": // rarer than "test_"
		r.Keywords = []string{"lob"}
	case "azure-ad-client-secret", "facebook-access-token", "hashicorp-tf-api-token",
		"freemius-secret-key", "maxmind-license-key",
		"new-relic-browser-api-token", "new-relic-insert-key", "new-relic-user-api-key",
		"openai-api-key", "sidekiq-sensitive-url", "slack-config-access-token",
		"slack-webhook-url", "typeform-api-token":
		r.reach = nearby // these need not begin with their keyword
	}
	r.Regex = strings.ReplaceAll(r.Regex, blankEnd, end)
}

func (r *rule) allow(secret string) {
	r.Allowlists = append(r.Allowlists, &allowlist{Regexes: []string{secret}})
}

var (
	keyMaterial = lazyRegexp(`[A-Za-z0-9+/]{32}`)
	memberOfS   = lazyRegexp(`^s\.[A-Za-z]*\d{1,3}[A-Za-z]*$`)
)

// hasNoDigit tells a name or a placeholder from a random value.
func hasNoDigit(value []byte) bool { return !bytes.ContainsAny(value, "0123456789") }

// detachedSignature is a JWT's signature on the next line, in the next string, or in plain base64.
// What begins with "ey" is the next JWT.
const detachedSignature = `[\s"'+\\]{0,32}(?:[^e\W]|[/+-]|e[^y\W])[\w/+\\-]{40,}={0,2}`

// provesNothing holds for a JWT with no signature, and for the sample of John Doe, 1234567890.
func provesNothing(jwt []byte) bool {
	return bytes.HasSuffix(jwt, []byte(".")) || bytes.Contains(jwt, []byte(".eyJzdWIiOiIxMjM0NTY3ODkwIiwibmFtZSI6IkpvaG4gRG9lI"))
}

// isPlaceholder holds for a value that is largely filler, such as XXXX or 1234, with no stretch left that could be a key.
func isPlaceholder(value []byte) bool {
	const shortestFiller, shortestKey = 4, 12
	filler, stretch := 0, 0
	for at := 0; at < len(value); {
		end := at + 1
		for end < len(value) && (value[end] == value[end-1] || value[end] == value[end-1]+1) {
			end++
		}
		switch c := rune(value[at]); {
		case end-at >= shortestFiller:
			filler += end - at
		case unicode.IsLetter(c) || unicode.IsDigit(c):
			stretch += end - at
		default:
			stretch = 0
		}
		if stretch >= shortestKey {
			return false
		}
		at = end
	}
	return 3*filler >= len(value)
}

// furtherRules are for keys that an agent's job holds and gitleaks misses. They
// leave lengths open, because providers change them.
func furtherRules() []*rule {
	const random = 4.3 // above words joined by hyphens, below 40 random characters
	return []*rule{
		{
			ID: "github-app-token", Keywords: []string{"ghs_"}, Entropy: 3,
			Regex: `ghs_(?:\d+_[\w.-]{35,}[\w-]|[0-9A-Za-z]+_ey[\w-]{10,}\.[\w-]{10,}\.[\w-]*)`,
		},
		{ID: "anthropic-api-key", Keywords: []string{"sk-ant-"}, Entropy: random, Regex: `sk-ant-[a-z]+\d*-[\w-]{40,}`},
		{
			ID: "openai-api-key", Keywords: []string{"sk-"}, Entropy: random,
			Regex: `\bsk-(?:(?:proj|svcacct|admin|None)-[\w-]{40,}|[\w-]{20,200}T3BlbkFJ[\w-]{20,})`,
		},
		{ID: "google-api-key", Keywords: []string{"aq."}, Entropy: random, Regex: `\bAQ\.[\w-]{40,}`},
		{ID: "google-oauth-access-token", Keywords: []string{"ya29."}, Entropy: random, Regex: `\bya29\.(?:[a-z]\.)?[\w-]{40,}`},
		{ID: "google-oauth-refresh-token", Keywords: []string{"1//0"}, Entropy: random, Regex: `\b1//0[\w-]{60,}`},
		{ID: "google-oauth-client-secret", Keywords: []string{"gocspx-"}, Entropy: 4, Regex: `GOCSPX-[\w-]{28,}`},
		{ID: "openrouter-api-key", Keywords: []string{"sk-or-"}, Entropy: 3, Regex: `sk-or-v\d-[0-9a-f]{64,}`},
		{ID: "groq-api-key", Keywords: []string{"gsk_"}, Entropy: random, Regex: `\bgsk_[0-9A-Za-z]{48,}`},
		{ID: "xai-api-key", Keywords: []string{"xai-"}, Entropy: random, Regex: `\bxai-[0-9A-Za-z]{80,}`},
	}
}
