package phrase

import (
	"strings"
	"unicode"
)

var machinePrefixes = [...]string{
	">", "$ ", "//", "/*", "#!", "#include", "{", "}", "|", "+++", "---", "@@", "Traceback", "File \"", "npm ", "def ", "E: ", "W: ",
	"Exception in thread", "Caused by:", "thread '", "goroutine ",
	"The user said:", "The user chose", "In an earlier conversation", "Agreed:", "Pinned", "Open tasks:", "- [x]", "- [!]", "**Ask user:**",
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
	return len(fields) > 0 && (isLogRecord(fields) || isLogOpening(fields[0]) || isAssignment(fields))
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
