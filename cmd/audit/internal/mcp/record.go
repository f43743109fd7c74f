package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/cmd/audit/internal/brief"
	"github.com/airlock/airlock/cmd/audit/internal/scaffold"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

const replaces = " A second call replaces all of the first."

func (s *Server) recordingTools() []tool {
	p := s.Brief.Policy
	var tools []tool
	for _, kind := range proposal.Allowed(p) {
		description := scaffold.Contract{Policy: p}.Describe(kind)
		if kind.Single(p) {
			description += replaces
		}
		tools = append(tools, tool{name: kind.Type, description: description, schema: schemaOf(kind.Fields...),
			call: func(_ context.Context, arguments jsontext.Value) (string, error) { return s.propose(kind, arguments) }})
	}
	if p.Result.Schema != nil {
		tools = append(tools, s.resultTool())
	}
	return tools
}

// resultTool takes the result as its arguments where a model's API would accept its schema for
// those, and else as its one argument.
func (s *Server) resultTool() tool {
	t := tool{name: "submit_result", description: "Give your result, which must satisfy the schema in your contract." + replaces}
	_ = json.Unmarshal(bytes.TrimPrefix(s.Brief.Policy.Result.Schema.Source, []byte("\ufeff")), &t.schema) // one that is no object stays nil
	isPlainObject := t.schema["type"] == "object" && t.schema["oneOf"] == nil && t.schema["anyOf"] == nil && t.schema["allOf"] == nil
	if !isPlainObject {
		t.schema = schemaOf(proposal.Field{Name: "result", Type: proposal.Text, Required: true, Purpose: "The whole result, written as JSON."})
	}
	t.call = func(_ context.Context, arguments jsontext.Value) (string, error) {
		result := string(arguments)
		if !isPlainObject {
			var wrapped struct {
				Result jsontext.Value `json:"result"`
			}
			if json.Unmarshal(arguments, &wrapped) != nil || wrapped.Result == nil {
				return "", notRecorded(errors.New("give the whole result as result"))
			}
			if json.Unmarshal(wrapped.Result, &result) != nil {
				result = string(wrapped.Result)
			}
		}
		return s.record(brief.ResultFile, func(agent *proposal.AgentOutput) string {
			agent.Result = result
			return result
		})
	}
	return t
}

func (s *Server) propose(kind proposal.Kind, arguments jsontext.Value) (string, error) {
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(arguments, &fields); err != nil {
		return "", notRecorded(fmt.Errorf("give the arguments as one JSON object: %w", err))
	}
	fields["type"], _ = jsontext.AppendQuote(nil, kind.Type) // fails only on invalid UTF-8
	line, err := json.Marshal(fields, json.Deterministic(true))
	if err == nil {
		err = s.checkAlone(kind, string(line))
	}
	if err != nil {
		return "", notRecorded(err)
	}
	return s.record(brief.ProposalsFile, func(agent *proposal.AgentOutput) string {
		agent.Proposals = brief.JoinProposals(s.Brief.Policy, agent.Proposals, string(line))
		return agent.Proposals
	})
}

// checkAlone holds one proposal to the policy, and to what the brief offers.
func (s *Server) checkAlone(kind proposal.Kind, line string) error {
	plan, findings, err := s.judge(proposal.AgentOutput{Proposals: line})
	switch {
	case err != nil:
		return err
	case report.Refuses(findings), kind.Output != "" && len(plan.Posts) == 0:
		return errors.New(describe(findings) + "None of it could be published.")
	case kind.Output == proposal.Reviews && !s.Brief.IsPull:
		return errors.New("this run is about no pull request, so there is nothing to review")
	case kind.Output != "" && kind.Output != proposal.Issues && s.Brief.Subject == 0: // publish would refuse the whole run
		return errors.New("this run is about no issue or pull request, so that has nowhere to go; the workflow can name one as prepare's issue")
	}
	for _, planned := range plan.Posts {
		switch post := planned.Post.(type) {
		case proposal.ReviewComment:
			err = s.Brief.Diff.CheckPlace(post)
		case proposal.Reply:
			if !slices.ContainsFunc(s.Brief.Threads, func(t brief.Thread) bool { return slices.Contains(t.Comments, post.CommentID) }) {
				err = fmt.Errorf("no review thread has the comment %d; give the ID of a comment that get_task shows under a review thread", post.CommentID)
			}
		case proposal.Resolve:
			if !slices.ContainsFunc(s.Brief.Threads, func(t brief.Thread) bool { return t.ID == post.ThreadID && t.Resolvable }) {
				err = fmt.Errorf("%q cannot be resolved; get_task says of each thread that you began whether it can", post.ThreadID)
			}
		}
	}
	return err
}

// record judges all that the agent has said with one edit, and keeps the edited file only if that passes.
// It starts from the disk, since an agent may restart its server.
func (s *Server) record(file brief.File, edit func(*proposal.AgentOutput) string) (string, error) {
	s.recording.Lock()
	defer s.recording.Unlock()
	agent, err := s.Brief.Recorded()
	if err != nil {
		return "", notRecorded(err)
	}
	text := edit(&agent)
	_, findings, err := s.judge(agent)
	if err == nil && report.Refuses(findings) {
		err = errors.New(describe(slices.DeleteFunc(findings, func(f report.Finding) bool { return f.Severity != report.Error })))
	}
	if err == nil {
		err = s.Brief.Write(file, text)
	}
	if err != nil {
		return "", notRecorded(err)
	}
	// The proposal of this call is the last, and the others' notices were given with their calls.
	findings = slices.DeleteFunc(findings, func(f report.Finding) bool {
		return f.Path == string(brief.ProposalsFile) && (file != brief.ProposalsFile || f.Line != strings.Count(text, "\n"))
	})
	return s.Context.Secrets.Redact(describe(findings)) + "Recorded. Nothing is published until you stop.", nil
}

func (s *Server) judge(agent proposal.AgentOutput) (*proposal.Plan, []report.Finding, error) {
	run := s.Context
	run.StillWorking, run.HasChange, run.FollowUp = true, s.Brief.Policy.AllowsChanges(), s.Brief.Destination.Pull != 0
	run.ProposalsName = string(brief.ProposalsFile)
	return proposal.Judge(s.Brief.Policy, agent, run)
}

// describe leaves out the findings' places, which are in files that the agent does not see.
func describe(findings []report.Finding) string {
	var out strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&out, "%s[%s] %s\n", f.Severity, f.Rule, f.Advice())
	}
	return out.String()
}

func notRecorded(why error) error { return fmt.Errorf("nothing was recorded:\n%w", why) }
