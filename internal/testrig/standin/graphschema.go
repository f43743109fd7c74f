//go:build e2e

package standin

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

var graphSchema = sync.OnceValues(func() (*ast.Schema, error) {
	text, err := os.ReadFile(os.Getenv("AIRLOCK_GRAPHQL"))
	if err != nil {
		return nil, fmt.Errorf("set AIRLOCK_GRAPHQL to schema.graphql from the npm package @octokit/graphql-schema: %w", err)
	}
	// GitHub deprecates fields that their interfaces do not, which a later edition of GraphQL forbids.
	deprecation := regexp.MustCompile(`@deprecated\(\s*reason: "(?:[^"\\]|\\.)*"\s*\)`)
	return gqlparser.LoadSchema(&ast.Source{Input: deprecation.ReplaceAllString(string(text), "")})
})

// checkGraphQL holds a request, its variables and the reply's data to GitHub's schema.
func checkGraphQL(in graphRequest, data fields) error {
	schema, err := graphSchema()
	if err != nil {
		return err
	}
	document, invalid := gqlparser.LoadQueryWithRules(schema, in.Query, nil)
	if len(invalid) > 0 {
		return invalid
	}
	operation := document.Operations[0]
	if _, err := validator.VariableValues(schema, operation, in.Variables); err != nil {
		return err
	}
	return checkNode(schema, operation.SelectionSet, data)
}

func checkNode(schema *ast.Schema, selections ast.SelectionSet, node fields) (err error) {
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			if value, shown := node[selection.Alias]; shown {
				err = errors.Join(err, checkValue(schema, selection, selection.Definition.Type, value))
			}
		case *ast.InlineFragment:
			err = errors.Join(err, checkNode(schema, selection.SelectionSet, node))
		case *ast.FragmentSpread:
			err = errors.Join(err, checkNode(schema, selection.Definition.SelectionSet, node))
		}
	}
	return err
}

func checkValue(schema *ast.Schema, field *ast.Field, want *ast.Type, value any) (err error) {
	definition := schema.Types[want.Name()]
	fits := false
	switch value := value.(type) {
	case nil:
		fits = !want.NonNull
	case []fields:
		fits = want.Elem != nil
		for _, node := range value {
			err = errors.Join(err, checkNode(schema, field.SelectionSet, node))
		}
	case fields:
		fits = want.Elem == nil && definition.IsCompositeType()
		err = checkNode(schema, field.SelectionSet, value)
	case bool:
		fits = want.NamedType == "Boolean"
	case int, int64:
		fits = want.NamedType == "Int"
	case string:
		isText := definition.Kind == ast.Scalar && want.NamedType != "Int" && want.NamedType != "Boolean"
		fits = isText || definition.EnumValues.ForName(value) != nil
	}
	if !fits {
		return fmt.Errorf("%s is %v, which is no %s", field.Alias, value, want)
	}
	return err
}
