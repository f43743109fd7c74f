package worktree

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/airlock/airlock/internal/report"
)

// encodingsNamed returns what a working-tree-encoding in upper case may stand
// for. Git writes the first, and reads any.
func encodingsNamed(name string) []encoding.Encoding {
	switch strings.ReplaceAll(name, "-", "") {
	case "UTF16", "UTF16LEBOM":
		return []encoding.Encoding{unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM), unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)}
	case "UTF16BEBOM":
		return []encoding.Encoding{unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)}
	case "UTF32":
		return []encoding.Encoding{utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM), utf32.UTF32(utf32.BigEndian, utf32.ExpectBOM)}
	case "UTF32LE":
		return []encoding.Encoding{utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)}
	case "UTF32BE":
		return []encoding.Encoding{utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)}
	}
	// iconv has spellings that the registry lacks.
	name = strings.NewReplacer("CP125", "WINDOWS-125", "SHIFT-JIS", "SHIFT_JIS", "SJIS", "SHIFT_JIS", "CP932", "SHIFT_JIS", "LATIN-", "LATIN", "UTF16", "UTF-16").Replace(name)
	if known, _ := ianaindex.IANA.Encoding(name); known != nil {
		return []encoding.Encoding{known}
	}
	return nil
}

// decode returns a file as UTF-8. Like git, it takes only what converts back without loss.
func decode(name string, data []byte) ([]byte, error) {
	for _, candidate := range encodingsNamed(name) {
		text, decodeErr := candidate.NewDecoder().Bytes(data)
		back, encodeErr := candidate.NewEncoder().Bytes(text)
		strayBOM := bytes.HasPrefix(text, []byte("\ufeff")) && strings.HasSuffix(name, "E")
		if decodeErr == nil && encodeErr == nil && bytes.Equal(back, data) && !strayBOM {
			return text, nil
		}
	}
	return nil, refusal{
		report.Filter, fmt.Sprintf("the file cannot be read as %s, its working-tree-encoding", name),
		"save it in that encoding, or correct the attribute in .gitattributes",
	}
}

// encode, like git, leaves text that it cannot convert as it is.
func encode(name string, text []byte) []byte {
	for _, candidate := range encodingsNamed(name) {
		if data, err := candidate.NewEncoder().Bytes(text); err == nil {
			return data
		}
	}
	return text
}
