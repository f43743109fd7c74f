package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func escapeAll(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		fmt.Fprintf(&out, "%%%02x", b)
	}
	return out.String()
}

func TestRegisteredValueInEveryEncoding(t *testing.T) {
	std := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	inHex := func(s string) string { return hex.EncodeToString([]byte(s)) }
	d := seeded(10)
	encodings := map[string]func(string) string{
		"text":            func(s string) string { return s },
		"base64":          std,
		"base64 for URLs": func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
		"base64, wrapped": func(s string) string {
			return wrap(std(s), 1+d.IntN(76), pick(d, "\n", "\r\n", "\n    ", `\n`, "\\\n"))
		},
		"base64 in a query": func(s string) string { return url.QueryEscape(wrap(std(s), 20, "\n")) },
		"base64 in JSON":    func(s string) string { return strings.ReplaceAll(std(s), "/", `\/`) },
		"hex":               inHex,
		"upper-case hex":    func(s string) string { return strings.ToUpper(inHex(s)) },
		"hex, wrapped":      func(s string) string { return wrap(inHex(s), 1+d.IntN(60), "\n") },
		"query":             url.QueryEscape,
		"path":              url.PathEscape,
		"all escaped":       escapeAll,
		"UTF-16":            func(s string) string { return strings.Join(strings.Split(s, ""), "\x00") },
	}
	names := slices.Sorted(maps.Keys(encodings))
	for range 300 {
		alphabet := pick(d, alphanumeric, "ab25%+/ ?&>~\"")
		value := d.text(alphanumeric, 1) + d.text(alphabet, pick(d, 6, 7, 8, 38, 500)) + pick(d, "z", "é")
		register := NewRegister(value)
		for _, name := range names {
			encode := encodings[name]
			before, after := d.text("#$", d.IntN(7)), d.text("#$", d.IntN(4))
			if got := register.Scan([]byte(encode(before + value + after))); len(got) != 1 || got[0].Kind != Registered {
				t.Fatalf("%q in %s, after %d bytes: got %v", value, name, len(before), got)
			}
			other := value[:4] + "!" + value[5:]
			if got := register.Scan([]byte(encode(before + other + after))); slices.ContainsFunc(got, isRegistered) {
				t.Fatalf("%q in %s is taken for %q", other, name, value)
			}
		}
	}
}

func isRegistered(m Match) bool { return m.Kind == Registered }

func TestRedactLeavesNoBitOfAnEncodedValue(t *testing.T) {
	d := seeded(11)
	for offset := range 3 {
		for length := 20; length < 23; length++ {
			var redacted []string
			for range 8 {
				value := d.text(alphanumeric, length)
				encoded := base64.StdEncoding.EncodeToString([]byte("x-access-token:  "[:15+offset] + value + "@host"))
				redacted = append(redacted, NewRegister(value).Redact(encoded))
			}
			if len(slices.Compact(redacted)) != 1 {
				t.Errorf("what is left depends on the value: %q", redacted)
			}
		}
	}
}

func TestWhichLinesAreRegistered(t *testing.T) {
	d := seeded(12)
	a, b, c := d.text(alphanumeric, 64), d.text(alphanumeric, 64), d.text(alphanumeric, 40)
	key := pem("PRIVATE KEY", a+b+"AQ==")
	account := `{
  "type": "service_account",
  "project_id": "example-project",
  "private_key_id": "` + c + `",
  "private_key": "` + strings.ReplaceAll(key, "\n", `\n`) + `\n",
  "client_email": "bot@example-project.iam.gserviceaccount.com",
  "token_uri": "https://oauth2.googleapis.com/token",
  "auth_provider_x509_cert_url": "https://www.googleapis.com/oauth2/v1/certs",
  "universe_domain": "googleapis.com"
}`
	openSSH := base64.StdEncoding.EncodeToString([]byte("openssh-key-v1\x00\x00\x00\x00\x04none\x00\x00\x00\x04none\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x33\x00\x00\x00\x0bssh-ed"))[:70]
	example := strings.NewReplacer(a, "...", b, "...", c, "...").Replace
	for name, test := range map[string]struct {
		value          string
		secret, honest []string
	}{
		"short lines":        {"1234567\néééé\n12345678", []string{"12345678"}, []string{"1234567", "éééé"}},
		"as people save it":  {"\uFEFF" + a + "\r\n\r\n  " + b + " \r\n", []string{a, b}, []string{"\r\n\r\n  "}},
		"PEM":                {key, []string{a, b}, []string{example(key)}},
		"OpenSSH":            {openSSH + "\n" + a, []string{a}, []string{openSSH}},
		"a service account":  {account, []string{a, b, c}, []string{example(account)}},
		"JSON on one line":   {strings.ReplaceAll(account, "\n", ""), []string{a, b, c}, []string{example(account)}},
		"an env file":        {"export API_KEY='" + c + "'\nregion = eu-west-1", []string{c}, []string{"region = eu-west-1"}},
		"YAML":               {"apiVersion: v1\nclusters:\n  token: " + c, []string{c}, []string{"apiVersion: v1\nclusters:"}},
		"look-alike secrets": {"[hunter22]\nadmin:hunter22\nHunter22:\ntype:hunter22", []string{"[hunter22]", "admin:hunter22", "Hunter22:", "type:hunter22"}, nil},
	} {
		register := NewRegister(test.value)
		for _, text := range slices.Concat(test.secret, test.honest) {
			if got := slices.ContainsFunc(register.Scan([]byte(text)), isRegistered); got != slices.Contains(test.secret, text) {
				t.Errorf("%s: %q is registered: %v", name, text, got)
			}
		}
	}
}
