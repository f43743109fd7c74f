package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/airlock/airlock/cmd/audit/internal/brief"
	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// maxAgentFileBytes is above every limit on agent text, which the rules on it report.
const maxAgentFileBytes = 16 << 20

// agentFiles is what the agent wrote beside its edits.
type agentFiles struct {
	proposal.AgentOutput
	absent           []string // flags whose file the agent did not write
	absentProposals  string
	resultIsReplaced bool // --result wins over the one in the brief
}

func (a *auditor) readAgentFiles(o auditOptions) (agentFiles, error) {
	var files agentFiles
	for _, input := range []struct {
		flag, file string
		into       *string
	}{{"--body-file", o.BodyFile, &files.Body}, {"--result", o.Result, &files.Result}, {"--proposals", o.Proposals, &files.Proposals}} {
		if input.file == "" {
			continue
		}
		data, err := a.readAgentFile(input.file)
		*input.into = proposal.Decode(data)
		switch {
		case errors.Is(err, fs.ErrNotExist) && input.into == &files.Proposals:
			files.absentProposals = input.file
		case errors.Is(err, fs.ErrNotExist):
			files.absent = append(files.absent, input.flag+" "+input.file)
		case err != nil:
			return files, report.Usagef("%s: %w", input.flag, err)
		}
	}
	if a.Brief == nil {
		return files, nil
	}
	recorded, err := a.Brief.Recorded()
	if recorded.Proposals != "" {
		files.Proposals, files.absentProposals = brief.JoinProposals(a.policy, recorded.Proposals, files.Proposals), ""
	}
	if recorded.Result != "" && files.Result == "" {
		files.Result = recorded.Result
		files.absent = slices.DeleteFunc(files.absent, func(flag string) bool { return flag == "--result "+o.Result })
	}
	files.resultIsReplaced = recorded.Result != "" && files.Result != recorded.Result
	return files, err
}

// reportUnread speaks of text that is not there, or not used. An agent with nothing to say
// writes none, so that is an error only where a change would lose its text.
func (files agentFiles) reportUnread(needed bool, r *report.Report) error {
	const hint = "if the agent should have written it, check the path here and in its prompt"
	for _, flag := range files.absent {
		if needed {
			return report.Usagef("%s does not exist; %s", flag, hint)
		}
		r.Add(report.Noticef(report.Result, hint, "%s does not exist", flag))
	}
	if files.resultIsReplaced {
		r.Add(report.Noticef(report.Result, "give one of the two", "--result is used, and not the result that the agent gave to submit_result"))
	}
	if files.absentProposals != "" {
		r.Add(report.Noticef(report.Proposal, hint, "--proposals %s does not exist, so the agent proposes nothing", files.absentProposals))
	}
	return nil
}

// readAgentFile reads a file of agent text. Inside the checkout it must be a
// plain file: a link there could have one of the runner's files posted.
func (a *auditor) readAgentFile(file string) ([]byte, error) {
	path, inside := a.repositoryPath(file)
	if !inside && !a.spelledInside(file) {
		return plainfile.Read(file, maxAgentFileBytes)
	}
	info, err := os.Lstat(file)
	if err != nil {
		return nil, err
	}
	if !inside || !info.Mode().IsRegular() {
		return nil, errors.New(file + " is a link or a special file; have the agent write a plain file")
	}
	// A tracked file that the agent may edit is its work, even if it is also its report.
	if isWork := tracks(a.base, path) && diffguard.Permits(a.policy, path); !isWork && !a.policy.Owns(path) {
		a.aside[path] = true
	}
	return plainfile.Read(file, maxAgentFileBytes)
}

// spelledInside reports whether a path runs through the checkout, wherever its links lead.
func (a *auditor) spelledInside(file string) bool {
	absolute, _ := filepath.Abs(file)
	for dir := filepath.Dir(absolute); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, inside := a.repositoryPath(dir); inside {
			return true
		}
	}
	return false
}
