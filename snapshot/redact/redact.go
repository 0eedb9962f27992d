// Package redact takes secrets out of text before it is stored or shown.
//
// It knows a secret by its shape (a provider's key, a JSON web token, a private key, a long random
// string) or by its place (the password of a URL or a command, the value after "password:" or
// "Bearer"). Since the text may be a rule, it leaves the words that a sentence's sense rests on.
// It is one pass with no regular expression, because every hook is a new process and would pay
// for compiling them.
package redact

import (
	"strings"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// String returns text with each secret replaced by [Mark]. Text with no secret is returned as it
// is, without allocating.
func String(text string) string {
	const firstLead = 0xc2 // the least byte that starts a character outside ASCII
	var (
		out     strings.Builder
		copied  int
		options string // after which the command that is being read takes a password
	)
	for at := 0; at < len(text); {
		if text[at] == ' ' {
			at++
			continue
		}
		end, from, to := skip(text, at, inWord), 0, 0
		switch c := text[at]; {
		case end < len(text) && text[end] >= firstLead && scriptLabel(text[at:]) > 0:
			end = at + scriptLabel(text[at:])
			from, to = labelled(text, at, end, foreignLabel)
		case end > at:
			var found bool
			if options != "" {
				from, to, found = optionValue(text, at, end, options)
			}
			if found {
				options = "" // it takes one: a later -p is another program's port
			} else {
				from, to = secretAt(text, at, end)
				if program := secretOptions(text[at:end]); program != "" {
					options = program
				}
			}
		default:
			if end++; c == '|' || c == '\n' && !strings.HasSuffix(text[:at], `\`) {
				options = ""
			}
		}
		if from < to {
			out.WriteString(text[copied:from])
			out.WriteString(Mark)
			copied, end = to, to
		}
		at = end
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// Reply returns [Mark] for a reply that is one secret-looking word, to a question that names a
// password, and else the reply. It asks for the question only if that matters.
func Reply(reply string, question func() string) string {
	word := strings.TrimSpace(reply)
	if skip(word, 0, inValue) == len(word) && (isPIN(word) || looksSecret(word) && !isPathOrName(word)) && namesPassword(question()) {
		return Mark
	}
	return reply
}

// secretAt returns the span of the secret that the word text[at:end] is or introduces, or an empty one.
func secretAt(text string, at, end int) (from, to int) {
	word, rest := text[at:end], text[end:]
	switch {
	case strings.HasPrefix(word, "-----BEGIN"):
		return at, at + privateKeyLength(text[at:])
	case strings.HasPrefix(rest, "://"):
		return urlPassword(text, end+len("://"))
	}
	if length := keyLength(text[at:], len(word)); length > 0 {
		return at, at + length
	}
	if kind := labelOf(word); kind != noLabel {
		return labelled(text, at, end, kind)
	}
	if from, to = loginPassword(text, at, end); from < to {
		return from, to
	}
	hasDigit := skip(word, 0, func(c byte) bool { return !isDigit(c) }) < len(word)
	mayBeNamed := hasDigit || strings.HasPrefix(rest, " as ") || strings.HasPrefix(rest, " is ") || strings.HasPrefix(rest, " | ")
	if mayBeNamed && (at == 0 || text[at-1] == ' ' || isQuote(text[at-1])) {
		return namedAfter(text, at)
	}
	return 0, 0
}

// privateKeyLength measures the PEM private key that text starts with. One that is cut off runs to the end.
func privateKeyLength(text string) int {
	const dashes = "-----"
	title, _, _ := strings.Cut(text[len(dashes):], dashes)
	if !strings.Contains(title[:min(len(title), 64)], "PRIVATE KEY") {
		return 0
	}
	_, footer, _ := strings.Cut(text, dashes+"END")
	_, after, _ := strings.Cut(footer, dashes)
	return len(text) - len(after)
}

// urlPassword finds the password, or the lone token, in the authority that starts at text[at].
func urlPassword(text string, at int) (from, to int) {
	const longest = 512
	authority := text[at:skip(text[:min(len(text), at+longest)], at, inValue)]
	sign := strings.LastIndexByte(authority, '@')
	if sign < 0 {
		return 0, 0
	}
	user, password, hasPassword := strings.Cut(authority[:sign], ":")
	port, _, hasPath := strings.Cut(password, "/")
	switch {
	case strings.Contains(user, "/"), hasPath && port != "" && skip(port, 0, isDigit) == len(port):
		return 0, 0 // the sign belongs to the path
	case hasPassword:
		return at + len(user) + 1, at + sign
	case looksSecret(user):
		return at, at + sign
	}
	return 0, 0
}

// skip returns the index of the first byte from at on that is not in the class.
func skip(text string, at int, in func(byte) bool) int {
	for at < len(text) && in(text[at]) {
		at++
	}
	return at
}

// skipBack returns the index from which all of a text's bytes are in the class.
func skipBack(text string, in func(byte) bool) int {
	at := len(text)
	for at > 0 && in(text[at-1]) {
		at--
	}
	return at
}

// endsWith is [strings.HasSuffix] in any case.
func endsWith(text, ending string) bool {
	return len(text) >= len(ending) && strings.EqualFold(text[len(text)-len(ending):], ending)
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func inValue(c byte) bool  { return c > ' ' && !isQuote(c) }

func inWord(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) || c == '_' || c == '-' }
