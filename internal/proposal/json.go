package proposal

import "github.com/airlock/airlock/internal/content/document"

// readJSON decodes a text that starts at a place, and scans each string that
// has an escape, behind which a secret could hide.
func (c *checker) readJSON(from place, text, hint string) (value any, ok bool) {
	roots, failure := document.Read(document.JSON, []byte(text), MaxDepth, c.Budget)
	if failure == nil {
		for node := range roots[0].All() {
			if node.Escaped {
				c.findSecrets(from.onLine(from.line+node.Line-1), node.Text)
			}
		}
		value, failure = roots[0].Value()
		if twice := roots[0].Duplicates(); len(twice) > 0 { // readers differ on which of the two counts
			failure = &document.Error{Line: twice[0].Line, Message: "duplicate key " + c.quoted(twice[0].Key)}
		}
	}
	if failure != nil {
		c.refuse(from.onLine(from.line+max(failure.Line, 1)-1), hint, "cannot be read as JSON: %v", failure)
		return nil, false
	}
	return value, true
}
