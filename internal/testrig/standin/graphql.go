package standin

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// This file runs a GraphQL request over a tree of nodes. A node is [fields]
// with a __typename, and a field that takes arguments or work is a [resolver].

type resolver func(args fields) any

// graphError is a value that makes its field null, and joins the reply's errors.
type graphError struct{ kind, message string }

type graphRequest struct {
	Query     string
	Variables map[string]any
}

func (s *Server) serveGraphQL(c *call) reply {
	var in graphRequest
	if !c.decode(&in) {
		return badJSON()
	}
	document, err := parser.ParseQuery(&ast.Source{Input: in.Query})
	if err != nil || len(document.Operations) != 1 {
		return ok(fields{"errors": []fields{{"message": fmt.Sprint("Parse error: ", err)}}})
	}
	operation := document.Operations[0]
	root := s.queryNode(c.role)
	if operation.Operation == ast.Mutation {
		root = s.mutationNode(c.role)
	}
	run := execution{document: document, variables: in.Variables}
	data := run.project(root, operation.SelectionSet)
	if err := checkGraphQL(in, data); err != nil {
		s.problems = append(s.problems, fmt.Sprintf("%s disagrees with the GraphQL schema: %v", in.Query, err))
	}
	if len(run.errors) > 0 {
		return ok(fields{"data": data, "errors": run.errors})
	}
	return ok(fields{"data": data})
}

func (s *Server) queryNode(role Role) fields {
	return fields{
		"__typename": "Query",
		"viewer":     fields{"__typename": "User", "login": role.Login()},
		"repository": resolver(func(args fields) any {
			if name := fmt.Sprint(args["owner"], "/", args["name"]); !strings.EqualFold(name, Repository) {
				return graphError{"NOT_FOUND", fmt.Sprintf("Could not resolve to a Repository with the name '%s'.", name)}
			}
			return s.repositoryNode(role)
		}),
		"node": resolver(func(args fields) any {
			if first := s.findThread(args["id"]); first != nil {
				return s.threadNode(first, role)
			}
			return noSuchNode(args["id"])
		}),
	}
}

func noSuchNode(id any) graphError {
	return graphError{"NOT_FOUND", fmt.Sprintf("Could not resolve to a node with the global id of '%s'", id)}
}

func (s *Server) repositoryNode(role Role) fields {
	return fields{"__typename": "Repository", "pullRequest": resolver(func(args fields) any {
		number := integer(args["number"])
		if number < 1 || number > len(s.items) || !s.items[number-1].isPull {
			return graphError{"NOT_FOUND", fmt.Sprintf("Could not resolve to a PullRequest with the number of %d.", number)}
		}
		show := func(first *inlineComment) fields { return s.threadNode(first, role) }
		return fields{"__typename": "PullRequest", "reviewThreads": connection(s, s.items[number-1].threads(role), show)}
	})}
}

func (s *Server) mutationNode(role Role) fields {
	return fields{"__typename": "Mutation", "resolveReviewThread": resolver(func(args fields) any {
		id := args["input"].(map[string]any)["threadId"]
		first := s.findThread(id)
		switch {
		case first == nil:
			return noSuchNode(id)
		case !role.canWrite():
			return graphError{"FORBIDDEN", "Resource not accessible by integration"}
		}
		first.resolved = true
		return fields{"__typename": "ResolveReviewThreadPayload", "thread": s.threadNode(first, role)}
	})}
}

// actorNode shows a bot without the suffix that it has in the REST API.
func actorNode(login string) fields {
	if name, bot := strings.CutSuffix(login, "[bot]"); bot {
		return fields{"__typename": "Bot", "login": name}
	}
	return fields{"__typename": "User", "login": login}
}

// connection pages forwards. A cursor is the count of the values before it.
func connection[T any](s *Server, values []T, show func(T) fields) resolver {
	return func(args fields) any {
		size := integer(args["first"])
		switch {
		case size < 1:
			return graphError{"MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` or `last` value to properly paginate the connection."}
		case size > 100:
			return graphError{"EXCESSIVE_PAGINATION", "Requesting more than 100 records on the connection exceeds the `first` limit of 100 records."}
		}
		start := min(integer(args["after"]), len(values))
		end := min(start+min(size, s.settings.MaxPerPage), len(values))
		return fields{
			"nodes": each(values[start:end], show), "totalCount": len(values),
			"pageInfo": fields{"hasNextPage": end < len(values), "endCursor": strconv.Itoa(end)},
		}
	}
}

// integer reads a literal, a variable or a cursor. Anything else is 0.
func integer(value any) int {
	number, _ := strconv.Atoi(fmt.Sprint(value))
	return number
}

type execution struct {
	document  *ast.QueryDocument
	variables map[string]any
	errors    []fields
}

// project keeps of a node what a request selects.
func (e *execution) project(node fields, selections ast.SelectionSet) fields {
	shown := fields{}
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			shown[selection.Alias] = e.field(node, selection)
		case *ast.InlineFragment:
			if selection.TypeCondition == node["__typename"] {
				shown.with(e.project(node, selection.SelectionSet))
			}
		case *ast.FragmentSpread:
			shown.with(e.project(node, e.document.Fragments.ForName(selection.Name).SelectionSet))
		}
	}
	return shown
}

func (e *execution) field(node fields, field *ast.Field) any {
	value, known := node[field.Name]
	if !known {
		panic(fmt.Sprintf("the stand-in has no field %s on %v", field.Name, node["__typename"]))
	}
	if resolve, lazy := value.(resolver); lazy {
		args := fields{}
		for _, argument := range field.Arguments {
			args[argument.Name] = must(argument.Value.Value(e.variables))
		}
		value = resolve(args)
	}
	switch value := value.(type) {
	case graphError:
		e.errors = append(e.errors, fields{"type": value.kind, "message": value.message, "path": []string{field.Alias}})
		return nil
	case fields:
		return e.project(value, field.SelectionSet)
	case []fields:
		return each(value, func(node fields) fields { return e.project(node, field.SelectionSet) })
	}
	return value
}
