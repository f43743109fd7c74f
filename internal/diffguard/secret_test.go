package diffguard_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// noise is letters and digits that look like a key.
func noise(seed byte, size int) string {
	raw := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(raw)
	return strings.NewReplacer("+", "a", "/", "b").Replace(base64.StdEncoding.EncodeToString(raw))[:size]
}

func token() string { return "gh" + "p_" + noise(1, 36) }

func privateKey(seed byte, lineEnd string) string {
	const label = " RSA PRIVATE" + " KEY-----\n"
	return "-----BEGIN" + label + noise(seed, 64) + lineEnd + noise(seed+1, 64) + lineEnd + "-----END" + label
}

func TestSecrets(t *testing.T) {
	generic := "api_key = \"" + noise(9, 32) + "\"\n"
	encode := base64.RawURLEncoding.EncodeToString
	jwt := encode([]byte(`{"alg":"none","typ":"JWT"}`)) + "." + encode([]byte(`{"sub":"ada","admin":true}`)) + "."
	signed := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode([]byte(`{"sub":"1234567890","admin":true}`)) + "."
	const webhook = "https://hooks.slack" + ".com/services/T00000000/B00000000/"
	var generics strings.Builder
	for i := range byte(6) {
		fmt.Fprintf(&generics, "api_key = %q\n", noise(20+i, 32))
	}
	play(t, map[string]scene{
		"added":            {base: tree{"a": "1\n"}, edit: tree{"a": "1\n" + token() + "\n"}, want: "secret a:2"},
		"the base had it":  {base: tree{"a": "x " + token() + "\n" + registered + "\n"}, edit: tree{"a": "y " + token() + "\n" + registered + "\n"}},
		"removed":          {base: tree{"a": token() + "\n", registered: ""}, edit: tree{"a": "", registered: gone}},
		"a key":            {edit: tree{"a": "\n" + privateKey(2, "\n")}, want: "secret a:2"},
		"a key's new body": {base: tree{"a": privateKey(2, "\n")}, edit: tree{"a": privateKey(4, "\n")}, want: "secret a:1"},
		"binary and link":  {policy: permit("binary, symlink"), edit: tree{"a": "\x00" + token() + "\x00", "b": link + token()}, want: "secret a; secret b:1"},
		"path":             {edit: tree{token(): ""}, want: "secret " + token()},
		"generic":          {edit: tree{"a": generic}, want: "[secret a:1]"},
		"unsigned JWT":     {edit: tree{"a": jwt + "\n", "b": jwt + noise(3, 43) + "\n"}, want: "[secret a:1]; secret b:1"},
		"signed JWT": {
			edit: tree{"a": signed + noise(3, 43), "b": signed + "\n  " + noise(3, 43), "c": signed + `" + "` + noise(3, 43), "d": signed + "+" + noise(3, 42), "e": signed + "\n"},
			want: "secret a:1; secret b:1; secret c:1; secret d:1; [secret e:1]",
		},
		"placeholder":      {edit: tree{"a": webhook + strings.Repeat("X", 24) + "\n", "b": webhook + noise(4, 24) + "\n"}, want: "[secret a:1]; secret b:1"},
		"counting":         {edit: tree{"a": "gh" + "p_1234567890abcdefghij1234567890ABCDEF\n"}, want: "[secret a:1]"},
		"behind notices":   {edit: tree{"a": generics.String() + token() + "\n"}, want: "[secret a:1]; [secret a:2]; [secret a:3]; [secret a:4]; [secret a:5]; secret a:7"},
		"permitted":        {policy: permit("secret"), edit: tree{"a": token() + "\n" + generic, token(): ""}},
		"never waived":     {policy: permit("secret"), edit: tree{"a": registered + "\n", registered: ""}, want: "secret a:1; secret " + registered},
		"registered again": {base: tree{"a": registered + "\n"}, edit: tree{"a": registered + "\nx " + registered + "\n"}, want: "secret a:2"},
	})
}

func TestNoFindingQuotesASecret(t *testing.T) {
	s := scene{
		policy: "allow: [{path: '*', permit: [secret], lines-match: '^$'}]\nschemas: {'*.json': schema}",
		base:   tree{"schema": `{"additionalProperties": {"pattern": "^$"}}`, "deleted": privateKey(2, "\n")},
		edit: tree{
			"deleted":    gone,
			"cut short":  strings.Repeat("x", 180) + " " + token() + " \n",
			"key":        privateKey(2, " \n"),
			"hidden":     registered + "\u202e\n",
			"a.go":       "package a\n" + token() + "\n",
			"twice.yaml": token() + ": 1\n" + token() + ": 2\n",
			"alias.yaml": "a: *" + token() + "\n",
			"value.json": fmt.Sprintf(`{"a": %q}`, privateKey(2, "\n")),
		},
	}
	findings := s.check(t).Findings
	for _, rule := range []string{"line-pattern deleted", "whitespace cut", "whitespace key", "hidden-text", "syntax a.go", "syntax twice", "syntax alias", "schema value"} {
		if !strings.Contains(summary(findings), rule) {
			t.Errorf("no %s in %s", rule, summary(findings))
		}
	}
	for _, secret := range []string{token(), registered, noise(2, 64), noise(3, 64)} {
		if all := fmt.Sprint(findings); strings.Contains(all, secret[:8]) {
			t.Errorf("%s is in %s", secret[:8], all)
		}
	}
}
