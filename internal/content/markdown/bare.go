package markdown

import "strings"

// url checks an address that is written bare, and returns its end in the view.
func (r reader) url(start int) int {
	end := start + urlLength(r.text[start:])
	address, seen := r.raw(start, end), string(r.text[start:end])
	undisguised := address == seen || strings.ReplaceAll(address, "&amp;", "&") == seen
	origin, _ := splitURL(address)
	switch place := r.origin[start]; {
	case !undisguised || origin == "" || !r.mayLink(address) || r.closes(r.text[:start], address):
		r.defuse(start, end)
	case r.mayStayBare(extent{place, r.origin[end]}):
	case r.zones[place] == rawHTML || len(address)+len("<>") > maxURL || escapedAt(r.source, place):
		r.defuse(start, end)
	default:
		r.replace(place, r.origin[end], "<"+address+">")
	}
	return end
}

// activePath finds a mention, an e-mail address or another link in a path.
var activePath = pattern(`(?i)[^[:alnum:]]@|@[\w-]*\.[\w.-]*[a-z@]|://|[*_~()]www\.`)

// mayStayBare reports whether an allowed address is harmless in both ways that
// GitHub may read it: as mere words, or as a link that runs on to the next
// space, whatever is in its way.
func (d *document) mayStayBare(e extent) bool {
	address := d.source[e.start:e.end]
	_, path := splitURL(address)
	runOn := d.ahead(e.end)
	if i := strings.IndexAny(runOn, " \t\n<"); i >= 0 {
		runOn = runOn[:i]
	}
	swallowsSyntax := len(runOn) == maxURL || strings.ContainsAny(runOn, "`\\") || strings.LastIndex(runOn, "[") > strings.LastIndex(runOn, "]")
	if swallowsSyntax || activePath().MatchString(path) {
		return false
	}
	// With no path, what runs on would be part of the host's name.
	isOwnLabel := strings.HasSuffix(d.source[:e.start], "[") && strings.HasPrefix(runOn, "]("+address) && !strings.Contains(runOn, "@")
	return path != "" || isOwnLabel || strings.Trim(runOn, `?!.,:*_~'")`) == ""
}

// urlLength measures the address that starts a text, without the sentence's punctuation.
func urlLength[T string | []byte](text T) int {
	length, open := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c <= ' ', strings.IndexByte("<>[]\"`\\|", c) >= 0, c == ')' && open == 0:
			return length
		case c == '(':
			open++
		case c == ')':
			open--
		case strings.IndexByte("?!.,:;*_~'", c) >= 0:
			continue
		}
		length = i + 1
	}
	return length
}
