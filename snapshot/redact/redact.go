// Package redact takes secrets out of text before it is stored or shown.
//
// It knows a secret by its shape (a provider's key, a JSON web token, a private key, a long random
// string) or by its place (the password of a URL, the value after "password:" or "Bearer").
// It is one pass with no regular expression, because every hook is a new process and would pay
// for compiling them.
package redact

import "strings"

// Mark stands where a secret was.
const Mark = "[redacted]"

// String returns text with each secret replaced by [Mark]. Text with no secret is returned as it
// is, without allocating, and redacting twice changes nothing more.
func String(text string) string {
	var out strings.Builder
	copied := 0
	for at := 0; at < len(text); {
		if !inWord(text[at]) {
			at++
			continue
		}
		end := skip(text, at, inWord)
		if from, to := secretAt(text, at, end); from < to {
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
		return labelled(text, end, kind, word[0] == '-')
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

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }
func inValue(c byte) bool { return c > ' ' && !isQuote(c) }

func inWord(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) || c == '_' || c == '-' }
