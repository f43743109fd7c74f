//go:build !e2e

package standin

// checkGraphQL checks nothing in the tier that needs only Go and git.
func checkGraphQL(graphRequest, fields) error { return nil }
