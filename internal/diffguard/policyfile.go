package diffguard

import "github.com/airlock/airlock/internal/report"

func checkPolicyFile(f *file) {
	p := f.in.Policy
	if !p.Owns(f.Path) {
		return
	}
	message := "the policy names this file as a schema or a program, so the agent would be changing its own checks"
	if f.Path == p.Path {
		message = "this is the policy that judges the agent"
	}
	f.refuse(report.PolicyFile, message, "undo the change; only a person can make it")
}
