package markdown

import (
	"cmp"
	"strings"
)

var (
	lineMention   = pattern(`(?i)(^|[^[:alnum:]])(@|&#0*64;|&#x0*40;|&commat;)([\w-](?:[\w./@-]*[\w-])?)`)
	lineReference = pattern(`(?i)(?:https?://\S*?/(?:issues|pulls?)/|(?:[\w.-]+/[\w.-]+)?[#!]|gh-)\d+`)
	lineURL       = pattern(`(?i)[a-z]+://\S*|\bwww\.\w`)
	simpleSpans   = pattern("^[^`]*(?:`[^`]+`(?:[^`]+`[^`]+`)*[^`]*)?$")
	skipTag       = pattern(`(?i)\[(\s*(?:(?:skip|no)[\s_-]*ci|ci[\s_-]*skip|skip[\s_-]+[\w -]+|[\w -]+[\s_-]skip)\s*)\]|\*\*\*(no_ci)\*\*\*`)
	trailer       = pattern(`(?i)\b([a-z]+(?:-[a-z]+)*-by|on-behalf-of|skip-checks|request-checks|change-id|airlock-[\w-]+)(?: ?:)+ ?`)
)

// Line returns a title or a commit message: one line that mentions nobody,
// closes nothing, skips no checks and holds no trailer. Neither is Markdown, so
// what is dangerous is reworded, and not only quoted.
func Line(text string, o Options) string {
	text = oneLine(strings.TrimPrefix(text, "\ufeff"))
	return fit(text, cmp.Or(o.MaxRunes, 256), cutMark, func(line string) string {
		for range maxRounds {
			before := line
			if line = o.defuseLine(line); line == before {
				return line
			}
		}
		return strings.Join(strings.FieldsFunc(line, func(r rune) bool { return r < 0x80 && isPunctuation(byte(r)) || r == ' ' }), " ")
	})
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (o Options) defuseLine(line string) string {
	line = oneLine(reveal(line))
	if strings.Contains(line, "[") || strings.Contains(line, "***") {
		line = skipTag().ReplaceAllString(line, "($1$2)")
		line = strings.ReplaceAll(line, "##[", "## [")
	}
	if strings.Contains(line, "-") {
		line = trailer().ReplaceAllString(line, "$1 ")
	}
	if strings.HasPrefix(line, "::") {
		line = ": " + line[1:]
	}
	if m := command().FindStringSubmatch(line); m != nil {
		line = "`" + m[1] + "`" + line[len(m[1]):]
	}
	return o.defuseMentions(o.defuseURLs(o.defuseClosing(line)))
}

// defuseClosing turns "fixes #1" into "fixes issue #1".
func (o Options) defuseClosing(line string) string {
	var out []byte
	copied := 0
	for _, m := range lineReference().FindAllStringIndex(line, -1) {
		out = append(out, line[copied:m[0]]...)
		if afterKeyword(out) && !o.isClosable(line[m[0]:m[1]]) {
			out = append(out, " issue "...)
		}
		copied = m[0]
	}
	return oneLine(string(out) + line[copied:])
}

// defuseURLs brackets a mark in each foreign address, since forges link those even in code.
func (o Options) defuseURLs(line string) string {
	return lineURL().ReplaceAllStringFunc(line, func(address string) string {
		switch {
		case strings.Count(address, "://") == 0:
			return strings.Replace(address, ".", "[.]", 1)
		case strings.Count(address, "://") == 1 && o.mayLink(strings.TrimRight(address, "?!.,:;'`\")]>")):
			return address
		}
		return strings.ReplaceAll(address, "://", "[:]//")
	})
}

// defuseMentions puts a backtick right before each @, which forges respect even
// in plain text. Where other backticks are in the way, the @ becomes a full-width one.
func (o Options) defuseMentions(line string) string {
	simple := simpleSpans().MatchString(line) && !strings.Contains(line, "\\`")
	var out strings.Builder
	copied := 0
	for _, m := range lineMention().FindAllStringSubmatchIndex(line, -1) {
		start, name, end := m[4], line[m[6]:m[7]], m[7]
		inSpan := strings.Count(line[:start], "`")%2 == 1
		if containsFold(o.Mentions, name) || simple && inSpan && line[start-1] == '`' {
			continue
		}
		out.WriteString(line[copied:start])
		if simple && !inSpan && !strings.ContainsAny(line[m[2]:m[3]], "`\\") && !strings.HasPrefix(line[end:], "`") {
			out.WriteString("`" + line[start:end] + "`")
		} else {
			out.WriteString("＠" + name)
		}
		copied = end
	}
	return out.String() + line[copied:]
}
