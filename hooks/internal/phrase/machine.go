package phrase

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var machinePrefixes = [...]string{
	">", "$ ", "➜", "❯", "//", "/*", "#!", "#include", "{", "}", "|", "+++", "---", "@@", "Traceback", "File \"", "npm ", "def ", "E: ", "W: ",
	"Exception in thread", "Caused by:", "thread '", "goroutine ",
	"The user said:", "The user chose", "In an earlier conversation", "Agreed:", "Pinned", "Open tasks:", "- [x]", "- [!]", "## Recovery Check", "## Working Memory", "**Ask user:**",
}

// isMachine reports whether a line is a quotation, a log record, code, or a line of our own block.
func isMachine(line string) bool {
	const reach = 80 // bytes that show whether it is a log's
	return slices.ContainsFunc(machinePrefixes[:], func(prefix string) bool { return strings.HasPrefix(line, prefix) }) ||
		endsWith(line, "{", "}", ");") || strings.Contains(line, " := ") || isLogRecord(strings.Fields(line[:min(len(line), reach)])) ||
		!isProse(line) && !isBullet(line) && !Parse(line[:min(len(line), maxSentence)]).Lasts()
}

// isLogRecord looks for a machine's field before the first plain word, as "Never ignore ERROR lines" is no log.
func isLogRecord(fields []string) bool {
	const months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
	for i, field := range fields {
		switch field {
		case "error:", "Error:", "Exception:", "warning:", "fatal:", "panic:", "hint:", "usage:", "Usage:", "[", "[WARNING]", "[warn]", "[error]", "[info]":
			return true
		}
		switch strings.Trim(field, "[]():") {
		case "INFO", "WARN", "ERROR", "DEBUG", "FATAL", "TRACE", "ERR", "CRIT":
			return true
		}
		hasDigit := strings.ContainsAny(field, "0123456789")
		switch {
		case hasDigit && strings.Count(field, ":") >= 2 && !strings.Contains(field, "://"), // a time, or a place in a source file
			endsWith(field, "]:", "Error:", "Exception:", "Warning:"),
			i == 0 && endsWith(field, "]") && strings.ContainsAny(field, "0123456789_"),
			i == 0 && endsWith(field, ":") && strings.ContainsAny(field, "_/.") && !strings.EqualFold(field, "p.s.:"),
			i == 0 && endsWith(field, "$", "#") && strings.Contains(field, "@"), // a shell's prompt
			i == 0 && (strings.Contains(field, "=") || strings.Contains(field, `("`) || len(fields) > 1 && fields[1] == "="):
			return true
		case strings.TrimFunc(field, unicode.IsLetter) == "" && (len(field) != 3 || !strings.Contains(months, field)):
			return false
		}
	}
	return false
}

// isProse reports whether a line opens with two words or is mostly words, in any script. A stack
// frame, a table or a command is not.
func isProse(line string) bool {
	const reach = 400 // bytes
	words, others, opening := 0, 0, 0
	for field := range strings.FieldsSeq(line[:min(len(line), reach)]) {
		bare := strings.TrimFunc(field, func(r rune) bool { return unicode.IsPunct(r) && !strings.ContainsRune("[]{}/@_", r) })
		switch {
		case strings.IndexFunc(field, unicode.IsLetter) < 0 && (others+words == 0 || bare != ""): // a bullet or a figure
		case bare != "" && !strings.ContainsFunc(bare, isSymbol), len(field) > 2*utf8.RuneCountInString(field): // or mostly Chinese and the like
			if words += len(field); others == 0 {
				opening++
			}
		default:
			others += len(field)
		}
		if opening == 2 {
			break
		}
	}
	return words >= others
}

func isSymbol(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsMark(r) && !strings.ContainsRune("'’-", r)
}
