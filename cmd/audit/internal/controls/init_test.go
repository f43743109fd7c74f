package controls_test

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/cmd/audit/internal/controls"
	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/testrig/seeded"
	"github.com/airlock/airlock/internal/testrig/standin"
)

func TestInitWritesAllThatTheManualDeclares(t *testing.T) {
	s := newSite(t, hardened)
	binaries.Audit(t, s.work.Path("docs"), s.EnvAs(standin.Person), "controls", "--init").Want(0, "wrote", "0 blocked")
	written := s.run(standin.Person).Want(0).Stdout
	if manual := s.declare(example(t)).run(standin.Person).Want(0).Stdout; written != manual {
		t.Errorf("the written file gives\n%s\nand the manual's\n%s", written, manual)
	}
}

func TestInitLeavesOutWhatItCannotRead(t *testing.T) {
	s := newSite(t, hardened)
	s.run(standin.ReadOnly, "--init").Want(0, "BLOCKED", "will not be checked")
	if !strings.Contains(s.declared(), "#   webhooks: GitHub answered") {
		t.Errorf("the file does not say what it lacks:\n%s", s.declared())
	}
	s.want(standin.ReadOnly)
	s.want(standin.Person)
}

func TestInitOverwritesNothing(t *testing.T) {
	s := newSite(t).declare("mine")
	s.run(standin.Person, "--init").Want(2, "overwrites nothing")
	if err := os.Symlink("elsewhere", s.work.Path("link.yml")); err != nil {
		t.Fatal(err)
	}
	s.run(standin.Person, "--init", "--file", "link.yml").Want(2, "overwrites nothing")
	s.run(standin.Stranger, "--init", "--file", "new.yml").Want(3)
	if status := s.work.Git("status", "--short"); s.declared() != "mine" || status != "?? .github/\n?? link.yml" {
		t.Errorf("the checkout changed:\n%s", status)
	}
}

func TestWebhookSecretsAreNeitherShownNorStored(t *testing.T) {
	const secret = "doesnotbelonginalog"
	addresses := []string{
		"https://hooks.example.com/services/" + secret, "https://hooks.example.com/other/" + secret,
		"https://user:" + secret + "@ci.example.com:8443", "https://" + secret + "@ci.example.com",
		"http://[::1]:9/?token=" + secret, "https://ci.example.com#" + secret, "https://ci.example.com:" + secret, secret,
	}
	s := newSite(t, func(s *settings) {
		for _, address := range append(addresses, "https://"+secret+".m.example.net") {
			s.Admin.Webhooks = append(s.Admin.Webhooks, standin.Webhook{URL: address, Events: []string{"*"}})
		}
	})
	seen := []string{
		s.run(standin.Person, "--init").Want(0, "https://ci.example.com:8443", "https://*.m.example.net").Output(),
		s.run(standin.Person, "--format", "json").Want(0).Output(), s.declared(),
	}
	s.Configure(func(s *settings) { s.Admin.Webhooks = s.Admin.Webhooks[1:] })
	seen = append(seen, s.run(standin.Person).Want(1, "DIFFERS  webhooks").Output())
	for _, address := range addresses {
		s.declare("webhooks:\n  - origin: '" + address + "'")
		seen = append(seen, s.run(standin.Person).Want(2, "controls.yml:2", "only the scheme and host").Output())
	}
	for _, text := range seen {
		if strings.Contains(text, secret) {
			t.Errorf("the secret got out:\n%s", text)
		}
	}
}

func TestEveryDraftPasses(t *testing.T) {
	s := newSite(t)
	name := rapid.OneOf(
		rapid.SampledFrom([]string{"on", "null", "~", "<<", "1.10", "*", "a: b", "a, b", "# c", "- d", "!e", " f ", "'", "{g}", "É", "x.reviewers"}),
		rapid.StringN(1, 120, -1))
	names := rapid.SliceOfNDistinct(name, 0, 3, strings.ToLower)
	seeded.Check(t, func(r *rapid.T) {
		s.Configure(func(s *settings) {
			s.Visibility = rapid.SampledFrom([]string{"public", "private", "internal"}).Draw(r, "visibility")
			s.Admin.FreePlan, s.Admin.DependabotAlerts = rapid.Bool().Draw(r, "free"), rapid.Bool().Draw(r, "alerts")
			s.Admin.Topics = names.Draw(r, "topics")
			s.Protection["main"] = standin.Protection{Checks: names.Draw(r, "checks")}
			s.Admin.Webhooks = []standin.Webhook{{URL: "https://" + name.Draw(r, "host"), Events: names.Draw(r, "events")}}
			clear(s.Environments)
			for _, environment := range names.Draw(r, "environments") {
				s.Environments[environment] = standin.Environment{Reviewers: names.Draw(r, "reviewers")}
			}
		})
		token := s.Token(rapid.SampledFrom([]standin.Role{standin.Person, standin.PAT, standin.ReadOnly}).Draw(r, "role"))
		client, err := forge.New(runner.Env{ServerURL: s.URL(), APIURL: s.APIURL(), Repository: standin.Repository, Token: token}, func(string) {})
		if err != nil {
			r.Fatal(err)
		}
		draft, err := controls.NewDraft(t.Context(), client, standin.Repository)
		if err != nil {
			r.Fatal(err)
		}
		declared, err := controls.Parse("draft", draft.File)
		if err != nil {
			r.Fatalf("%v\n%s", err, draft.File)
		}
		result, err := controls.Compare(t.Context(), client, standin.Repository, declared)
		if err != nil || result.Verdict != controls.OK {
			r.Fatalf("%v %+v\n%s", err, result, draft.File)
		}
	})
}
