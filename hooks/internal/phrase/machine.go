package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

var machinePrefixes = [...]string{
	">", "$ ", "//", "/*", "#!", "#include", "{", "}", "|", "+++", "---", "@@", "Traceback", "File \"", "npm ", "def ", "E: ", "W: ",
	"Exception in thread", "Caused by:", "thread '", "goroutine ",
	"The user said:", "The user chose", "In an earlier conversation", "Agreed:", "Pinned", "Open tasks:", "- [x]", "- [!]", "## Recovery Check", "## Working Memory", "**Ask user:**",
}

// logFields is how many words of a line show whether it is a log's.
const logFields = 4

// isMachine reports whether a line is a quotation, a log record, code, or a line of our own block.
func isMachine(line string) bool {
	for _, prefix := range machinePrefixes {
		if line[0] == prefix[0] && strings.HasPrefix(line, prefix) {
			return true
		}
	}
	if strings.ContainsAny(line[len(line)-1:], "{}") || strings.HasSuffix(line, ");") || strings.Contains(line, " := ") {
		return true
	}
	fields := make([]string, 0, logFields)
	for field := range strings.FieldsSeq(line[:min(len(line), 80)]) {
		if fields = append(fields, field); len(fields) == logFields {
			break
		}
	}
	return len(fields) > 0 && (isLogRecord(fields) || isLogOpening(fields[0]) || isAssignment(fields) || isPrompt(fields[0]) || lacksWords(line))
}

// isPrompt knows a shell's: admin@guide:~/ws#.
func isPrompt(field string) bool {
	return field == "➜" || field == "❯" || strings.Contains(field, "@") && endsWith(field, "$", "#")
}

// shapeOf measures the start of a line in bytes: its words, in any script, and the rest but for
// figures. It also counts the words before the first of that rest.
func shapeOf(line string) (words, others, opening int) {
	const reach = 400
	for field := range strings.FieldsSeq(line[:min(len(line), reach)]) {
		bare := strings.TrimFunc(field, func(r rune) bool { return unicode.IsPunct(r) && !strings.ContainsRune("[]{}/@_", r) })
		switch {
		case strings.IndexFunc(field, unicode.IsLetter) < 0 && (others+words == 0 || bare != ""): // a bullet or a figure
		case bare != "" && !strings.ContainsFunc(bare, isSymbol), isMostlyUnspaced(field):
			if words += len(field); others == 0 {
				opening++
			}
		default:
			others += len(field)
		}
	}
	return words, others, opening
}

// lacksWords reports whether a line is mostly not words, and does not open with two. That is the
// shape of a stack frame, a table or a command.
func lacksWords(line string) bool {
	words, others, opening := shapeOf(line)
	return others > words && opening < 2 && !isBullet(line) && !Parse(line[:min(len(line), maxSentence)]).Lasts()
}

// isProse reports whether a line is mostly words.
func isProse(line string) bool {
	words, others, _ := shapeOf(line)
	return words > others
}

func isSymbol(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsMark(r) && !strings.ContainsRune("'’-", r)
}

func isMostlyUnspaced(field string) bool {
	size := 0
	for _, r := range field {
		if isUnspaced(r) {
			size += utf8.RuneLen(r)
		}
	}
	return 2*size > len(field)
}

// isLogRecord looks for a log's field before the first plain word, as "Never ignore ERROR lines" is no log.
func isLogRecord(fields []string) bool {
	const months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
	for _, field := range fields {
		if isLogField(field) {
			return true
		}
		if strings.TrimFunc(field, unicode.IsLetter) == "" && (len(field) != 3 || !strings.Contains(months, field)) {
			break
		}
	}
	return false
}

// isLogField knows a severity, a time to the second, and a place in a source file.
func isLogField(field string) bool {
	switch strings.Trim(field, "[]():") {
	case "INFO", "WARN", "ERROR", "DEBUG", "FATAL", "TRACE", "ERR", "CRIT":
		return true
	}
	return strings.HasPrefix(field, "level=") || strings.HasSuffix(field, "]:") ||
		strings.Count(field, ":") >= 2 && strings.ContainsAny(field, "0123456789") && !strings.ContainsAny(field, "-/") ||
		len(field) >= len("2027-01-02T10:41") && field[4] == '-' && field[10] == 'T'
}

func isLogOpening(field string) bool {
	switch field {
	case "error:", "Error:", "warning:", "fatal:", "panic:", "hint:", "usage:", "Usage:", "[", "[WARNING]", "[warn]", "[error]", "[info]":
		return true
	}
	return endsWith(field, "Error:", "Exception:", "Warning:") ||
		field[0] == '[' && strings.ContainsAny(field, "0123456789_") && strings.HasSuffix(field, "]") ||
		strings.HasSuffix(field, ":") && strings.ContainsAny(field, "_/.") && !strings.EqualFold(field, "p.s.:")
}

func isAssignment(fields []string) bool {
	return len(fields) > 1 && fields[1] == "=" || strings.Contains(fields[0], "=") || strings.Contains(fields[0], `("`)
}
