package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var machinePrefixes = [...]string{
	">", "$ ", "➜", "❯", "//", "/*", "#!", "#include", "{", "}", "|", "+++", "---", "@@", "Traceback", "File \"", "npm ", "def ", "E: ", "W: ",
	"The user said:", "The user chose", "In an earlier conversation", "Agreed:", "Pinned", "Open tasks:", "- [x]", "- [!]", "## Recovery Check", "## Working Memory", "**Ask user:**",
}

// isMachine reports whether a line is a quotation, a log record, code, or a line of our own block.
func isMachine(line string) bool {
	const reach = 400 // bytes that show it
	if slices.ContainsFunc(machinePrefixes[:], func(prefix string) bool { return strings.HasPrefix(line, prefix) }) ||
		strings.HasSuffix(line, "{") || strings.HasSuffix(line, "}") || strings.HasSuffix(line, ");") {
		return true
	}
	line = line[:min(len(line), reach)]
	words, others, opening := 0, 0, 0 // bytes, bytes, and the words before any other field
	for field := range strings.FieldsSeq(line) {
		bare := strings.TrimFunc(field, func(r rune) bool { return unicode.IsPunct(r) && !strings.ContainsRune("[]{}/@_", r) })
		switch {
		case (words == 0 || words == len("Jan")) && isLogField(field): // "Never ignore ERROR lines" is no log
			return true
		case !strings.ContainsFunc(field, unicode.IsLetter) && (others+words == 0 || bare != ""), field[0] == '@' && len(field) > 1: // a bullet, a figure or a mention
		case bare != "" && !strings.ContainsFunc(bare, isSymbol), len(field) > 2*utf8.RuneCountInString(field): // or mostly Chinese and the like
			if words += len(field); others == 0 {
				opening++
			}
		default:
			others += len(field)
		}
		if opening == 2 {
			return false
		}
	}
	return words < others && cutBullet(line) == line
}

// isLogField knows a log's level, a time, a place in a source file, a shell's prompt and a setting.
func isLogField(field string) bool {
	switch strings.Trim(field, "[]():") {
	case "INFO", "WARN", "ERROR", "DEBUG", "FATAL", "TRACE", "ERR", "CRIT":
		return true
	case "error", "Error", "warning", "fatal", "panic", "hint", "usage", "Usage", "warn", "info":
		return strings.ContainsAny(field, "]:")
	}
	file, line, _ := strings.Cut(field, ":")
	return strings.Contains(file, ".") && line != "" && strings.Trim(line, "0123456789") == "" && !isNumber(file) && file[0] != '@' ||
		strings.Count(field, ":") >= 2 && strings.ContainsAny(field, "0123456789") && !strings.Contains(field, "://") ||
		strings.Contains(field, "Error:") || strings.Contains(field, "Exception:") || strings.Contains(field, "=") ||
		strings.Contains(field, "]") && strings.ContainsAny(field, "0123456789_:") || strings.Contains(field, "@") && strings.ContainsAny(field, "$#")
}

func isSymbol(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsMark(r) && !strings.ContainsRune("'’-", r)
}

// enclosed measures the fence, tag or quotation of several lines that text starts with. It is 0 for none.
func enclosed(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	var opener, closer string
	switch tag := line[:max(0, strings.IndexAny(line, " >"))]; {
	case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"), strings.HasPrefix(line, `"""`):
		opener, closer = line[:len(line)-len(strings.TrimLeft(line, line[:1]))], line[:3]
		if !strings.Contains(text[len(opener):], closer) {
			return len(text)
		}
	case line[0] == '"' && strings.Count(line, `"`) == 1:
		opener, closer = `"`, `"`
	case strings.HasPrefix(line, "“") && !strings.Contains(line, "”"):
		opener, closer = "“", "”"
	case line[0] == '<' && len(tag) > 1 && tag != "<rules" && tag != "<instructions":
		opener, closer = tag, "</"+tag[1:]+">"
	}
	if _, rest, found := strings.Cut(text[len(opener):], closer); found && closer != "" {
		return len(text) - len(strings.TrimLeft(rest, "`~"))
	}
	return 0
}
