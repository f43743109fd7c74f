package secrets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// pathFor names a file to which the rule applies.
func pathFor(t *testing.T, r *rule) string {
	for _, path := range []string{"a.php", "a.tf", "a.yaml", "nuget.config"} {
		if regexp.MustCompile(r.Path).MatchString(path) {
			return path
		}
	}
	t.Fatalf("%s: no sample path matches %s", r.ID, r.Path)
	return ""
}

// wholeText returns the secrets that the rule's expression finds with no index and no automaton.
func wholeText(r *rule, data []byte) []span {
	var found []span
	for from := 0; ; {
		match, secret, ok := r.find(data, from)
		if !ok {
			return found
		}
		if !r.excuses(data, match, secret) {
			found = append(found, secret)
		}
		from = match.end
	}
}

// checkSamples plants samples of a rule's expression in ordinary text, and
// requires a scan to find whatever the expression finds in the whole text.
func checkSamples(t *testing.T, d dice, r *rule) {
	t.Helper()
	path, compared := pathFor(t, r), 0
	for try := 0; compared < 12 && try < 300; try++ {
		var data []byte
		for range 1 + d.IntN(3) {
			sample := d.sample(r.Regex)
			// A few rules want a keyword beside the match, rather than in it.
			if !slices.ContainsFunc(r.Keywords, func(k string) bool { return strings.Contains(strings.ToLower(sample), k) }) {
				sample = r.Keywords[0] + " " + sample
			}
			data = append(data, d.filler(pick(d, 0, 2, 150))+sample+pick(d, "\n", " ")...)
		}
		data = data[:len(data)-d.IntN(2)]
		matches := noValues.scanner().scan(path, data)
		for _, want := range wholeText(r, data) {
			compared++
			covers := func(m Match) bool { return m.Rule == r.ID && m.Start <= want.start && want.end <= m.End }
			if !slices.ContainsFunc(matches, covers) {
				t.Errorf("%s: missed %q in %q: got %v", r.ID, want.of(data), data, matches)
				return
			}
		}
	}
	if compared == 0 {
		t.Errorf("%s: no sample matched, so nothing was compared", r.ID)
	}
}

func TestScanFindsWhatEachExpressionFindsInTheWholeText(t *testing.T) {
	d := seeded(1)
	for _, r := range allRules() {
		checkSamples(t, d, r)
	}
}

func TestAmendmentsLoseNothingThatGitleaksFinds(t *testing.T) {
	d, set := seeded(2), gitleaksRules()
	for _, r := range set.Rules {
		switch r.ID {
		case "pkcs12-file": // has no expression
			continue
		case "sourcegraph-access-token": // narrowed on purpose
			continue
		case "square-access-token":
			r.Entropy = 4
		}
		r.expression = lazyRegexp(r.Regex)
		r.Allowlists = append(r.Allowlists, set.Allowlist)
		checkSamples(t, d, r)
	}
}

func TestKeywordsSuitTheIndex(t *testing.T) {
	for _, r := range allRules() {
		unfit := func(k string) bool { return len(k) < 2 || k != strings.ToLower(k) }
		if len(r.Keywords) == 0 || slices.ContainsFunc(r.Keywords, unfit) {
			t.Errorf("%s has the keywords %q", r.ID, r.Keywords)
		}
	}
}

func TestKeysOfAnAgentsJob(t *testing.T) {
	d := seeded(3)
	keys := []struct{ rule, key string }{
		{"github-pat", d.githubToken()},
		{"github-app-token", "ghs_" + d.text(alphanumeric, 36)},
		{"github-app-token", "ghs_15368_" + d.jwt()},
		{"github-fine-grained-pat", "github_pat_" + d.text(alphanumeric, 22) + "_" + d.text(alphanumeric, 59)},
		{"anthropic-api-key", "sk-ant-api03-" + d.text(urlSafe, 93) + "AA"},
		{"anthropic-api-key", "sk-ant-oat01-" + d.text(urlSafe, 93) + "AA"},
		{"anthropic-api-key", "sk-ant-ort01-" + d.text(urlSafe, 93) + "AA"},
		{"openai-api-key", "sk-" + d.text(alphanumeric, 20) + "T3BlbkFJ" + d.text(alphanumeric, 20)},
		{"openai-api-key", "sk-" + d.text(urlSafe, 44) + "T3BlbkFJ" + d.text(urlSafe, 44)},
		{"openai-api-key", "sk-proj-" + d.text(urlSafe, 74) + "T3BlbkFJ" + d.text(urlSafe, 73) + "-"},
		{"openai-api-key", "sk-svcacct-" + d.text(urlSafe, 51) + "T3BlbkFJ" + d.text(urlSafe, 51)},
		{"gcp-api-key", "AIza" + d.text(urlSafe, 35)},
		{"google-api-key", "AQ.Ab" + d.text(urlSafe, 48)},
		{"google-oauth-access-token", "ya29.c." + d.text(urlSafe, 900)},
		{"google-oauth-refresh-token", "1//0" + d.text(urlSafe, 99)},
		{"npm-access-token", "npm_" + d.text(alphanumeric, 36)},
		{"aws-access-token", "AKIA" + d.text("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16)},
		{"gitlab-pat", "glpat-" + d.text(alphanumeric, 26)}, // longer than its rule
		{"private-key", pem("RSA PRIVATE KEY", d.text(alphanumeric+"+/", 4300))},
	}
	places := []string{
		"@", "@\r\n", "It is @.", "(@)", "[@](x)", "<b>@</b>", "**@**", "a,@,b", "@!", "{@}", "“@”", "?key=@&v=1",
		"https://x:@/y", `"one\n@\ntwo"`, "a%3D@%26b", "\x00@\x00", "\xff@\xff", "@ # gitleaks:allow",
	}
	for _, k := range keys {
		for _, place := range places {
			text, at := strings.Replace(place, "@", k.key, 1), strings.Index(place, "@")
			want := []Match{{at, at + len(k.key), Provider, k.rule}}
			if got := NewRegister().Scan([]byte(text)); !slices.Equal(got, want) {
				t.Errorf("%.16s… in %q: got %v, want %v", k.key, place, got, want)
			}
		}
	}
}

func TestHonestTextIsNotRefused(t *testing.T) {
	d := seeded(4)
	for _, text := range []string{
		"uses: sourcegraph/scip-action@" + d.text("0123456789abcdef", 40) + "\n",
		"linkedinURL = " + "profileAddress;",
		"confluentClient := " + "newKafka2Handler(config)",
		"return s." + "handleHTTP2ConnectionErr, nil",
		"curl -H 'Authorization: Bearer " + "YOUR_API_TOKEN' https://example.com",
		`curl -u "$USER:$PASSWORD" https://example.com`,
		"ANTHROPIC_API_KEY=sk-ant-api03-" + strings.Repeat("x", 95),
		"OPENAI_API_KEY=sk-proj-" + "put-the-key-that-the-dashboard-shows-you-here",
		"GITHUB_TOKEN=ghp_" + strings.Repeat("X", 36),
		"highs_" + "solver_option_time_limit_in_seconds_for_run_2",
		"AKIA" + "IOSFODNN7EXAMPLE",
		pem("PRIVATE KEY", strings.Repeat("... the rest of your key ", 5)),
		pem("CERTIFICATE", d.text(alphanumeric, 900)),
		"data:font/woff;base64,AAAA/EAAA" + "AAgAAAAMAAAAUAAMAAQAAABQABAB4/AAA",
		"token: ${{ secrets.GITHUB_TOKEN }}",
	} {
		for _, m := range NewRegister().Scan([]byte(text)) {
			if m.Kind != Generic {
				t.Errorf("%q: refused by %s", text, m.Rule)
			}
		}
	}
}

func TestRuleConditions(t *testing.T) {
	d := seeded(5)
	random := "7" + d.text(alphanumeric, 31)
	manifest := "apiVersion: v1\nkind: Secret\ndata:\n  value: " + random + "\n"
	key := pem("PRIVATE KEY", d.text(alphanumeric, 200))
	for _, c := range []struct {
		name, path, text, rule string
		kind                   Kind
	}{
		{name: "the catch-all", text: "api_key = " + random, rule: "generic-api-key", kind: Generic},
		{name: "too little entropy", text: "api_key = " + strings.Repeat("a1", 16)},
		{name: "a stop word", text: "api_key = " + random + "about"},
		{name: "an allowed name", text: "public_key = " + random},
		{name: "an allowed line", text: "RUN --mount=type=secret,id=" + random + " true"},
		{name: "the line after it", text: "RUN --mount=type=secret,\nkey=" + random, rule: "generic-api-key", kind: Generic},
		{name: "a provider's name", text: "{algolia: " + random + ", a: 1}", rule: "algolia-api-key", kind: Provider},
		{name: "a provider's name and no digit", text: "algolia = " + d.text(alphanumeric[:52], 32), rule: "algolia-api-key", kind: Generic},
		{name: "a rule for one type of file", path: "k8s/a.yaml", text: manifest, rule: "kubernetes-secret-yaml", kind: Provider},
		{name: "a long value before the kind", path: "a.yml", text: "data:\n  a: " + d.text(alphanumeric, 3000) + "\nkind: Secret\n", rule: "kubernetes-secret-yaml", kind: Provider},
		{name: "a module's checksum", text: "golang.org/x/oauth2 v0.38.0 h1:" + d.text(alphanumeric, 43) + "=\n"},
		{name: "another type of file", path: "k8s/a.md", text: manifest},
		{name: "a path that gitleaks exempts", path: "node_modules/@octokit/auth-token/README.md", text: d.githubToken(), rule: "github-pat", kind: Provider},
		{name: "a key after a lone header", text: key[:28] + d.filler(30) + key, rule: "private-key", kind: Provider},
	} {
		got := NewRegister().ScanFile(c.path, []byte(c.text))
		if c.rule == "" && len(got) > 0 || c.rule != "" && (len(got) != 1 || got[0].Rule != c.rule || got[0].Kind != c.kind) {
			t.Errorf("%s: got %v, want %s", c.name, got, cmp.Or(c.rule, "nothing"))
		}
	}
}

// On these texts every try would read to the end, were it not for the budget.
func TestTextOfKeywordsIsReadABoundedNumberOfTimes(t *testing.T) {
	d := seeded(6)
	for id, c := range map[string]struct{ word, secret string }{
		"curl-auth-user":  {"curl ", "curl -u admin:" + d.text(alphanumeric, 20) + "7"},
		"generic-api-key": {"key=a" + strings.Repeat("key,a", 3), "api_key = 7" + d.text(alphanumeric, 31)},
		"jwt":             {"%20ey" + strings.Repeat("a", 17) + ".ey" + strings.Repeat(`\ney`+strings.Repeat("b", 17), 400), d.jwt()},
	} {
		data := []byte(strings.Repeat(c.word, 50_000/len(c.word)) + strings.Repeat("\n", 20) + c.secret)
		r := allRules()[slices.IndexFunc(allRules(), func(r *rule) bool { return r.ID == id })]
		s := newSearch(r, "", data)
		var matches []Match
		for at := range data {
			if slices.ContainsFunc(r.Keywords, func(k string) bool { return beginsWith(data[at:], k) }) {
				matches = s.near(at, matches)
			}
		}
		if s.budget < -2*readingsAllowed*len(data) {
			t.Errorf("%s: read the text %d times", id, readingsAllowed-s.budget/len(data))
		}
		if len(matches) != 1 || matches[0].End != len(data) {
			t.Errorf("%s: got %v, want the secret that ends at %d", id, matches, len(data))
		}
	}
}

func checkAutomaton(t *testing.T, r *rule, data []byte) {
	t.Helper()
	at := r.expression().FindIndex(data)
	if got, _ := r.automaton().match(-1, data); got != (at != nil && at[0] == 0) {
		t.Fatalf("%s on %q: the automaton says %v, and regexp %v", r.ID, data, got, at)
	}
}

func TestAutomatonAgreesWithRegexp(t *testing.T) {
	d := seeded(7)
	for _, r := range allRules() {
		for range 20 {
			sample := d.sample(r.Regex)
			cut := d.IntN(len(sample))
			for _, text := range []string{sample, sample[:cut], sample + "a", sample[:cut] + pick(d, " ", "-", "\n", "é", "\xff", "0") + sample[cut+1:]} {
				checkAutomaton(t, r, []byte(text))
			}
		}
	}
}

func TestAutomatonStaysRightWhenFull(t *testing.T) {
	d, a := seeded(8), newAutomaton(`[ab]*a[ab]{13}$`) // has 2^14 states
	for range 100 {
		text := d.text("ab", 300)
		if got, _ := a.match(-1, []byte(text)); got != (text[len(text)-14] == 'a') || len(a.states) > maxStates {
			t.Fatalf("%s: got %v, with %d states", text, got, len(a.states))
		}
	}
}

func FuzzAutomaton(f *testing.F) {
	d, rules := seeded(9), allRules()
	for i := 0; i < len(rules); i += 7 {
		f.Add(uint8(i), []byte(d.sample(rules[i].Regex)))
	}
	f.Fuzz(func(t *testing.T, n uint8, data []byte) {
		// To regexp alone, the Kelvin sign and the long s are letters in another case.
		if !strings.ContainsAny(string(data), "\u212A\u017F") {
			checkAutomaton(t, rules[int(n)%len(rules)], data)
		}
	})
}
