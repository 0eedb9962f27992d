package redact

import "strings"

// keyPrefixes start the keys of common providers.
var keyPrefixes = [...]string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_",
	"glpat-", "xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza", "GOCSPX-", "hf_",
	"npm_", "pypi-", "tskey-", "dop_v1_", "dckr_pat_", "gsk_", "xai-", "nvapi-", "shpat_",
}

// keyLength measures the key that text starts with, given the length of its first word. It is 0 for none.
func keyLength(text string, wordLength int) int {
	const (
		shortestKey    = 16
		shortestRandom = 24
		natsSeed       = 58
	)
	word := text[:wordLength]
	if strings.HasPrefix(word, "eyJ") || word == "ya29" || word == "SG" { // tokens in dotted parts
		token := strings.TrimRight(text[:skip(text, 0, func(c byte) bool { return inWord(c) || c == '.' })], ".")
		if len(token) >= shortestRandom && len(token) > wordLength {
			return len(token)
		}
	}
	if wordLength < shortestKey {
		return 0
	}
	for _, prefix := range keyPrefixes {
		body, found := strings.CutPrefix(word, prefix)
		if found && (prefix == "sk-" || !isIdentifier(body)) {
			return wordLength
		}
	}
	if wordLength == natsSeed && word[0] == 'S' && word == strings.ToUpper(word) {
		return wordLength
	}
	if wordLength >= shortestRandom && isRandom(word) {
		return skip(text, 0, func(c byte) bool { return inWord(c) || c == '+' || c == '/' || c == '=' })
	}
	return 0
}

// isIdentifier tells the rest of npm_config_registry from the rest of a key.
func isIdentifier(body string) bool {
	return strings.Contains(body, "_") && skip(body, 0, func(c byte) bool { return isLower(c) || c == '_' }) == len(body)
}

// isRandom reports whether a word changes between capitals, small letters and digits far more often
// than a name in camel case does. Hashes and UUIDs have one case only, and are kept.
func isRandom(word string) bool {
	const lower, upper, digit = 1, 2, 4
	var seen, previous, changes int
	for _, c := range []byte(word) {
		class := 0
		switch {
		case isLower(c):
			class = lower
		case isUpper(c):
			class = upper
		case isDigit(c):
			class = digit
		}
		if class != 0 && previous != 0 && class != previous {
			changes++
		}
		seen, previous = seen|class, class
	}
	return seen == lower|upper|digit && changes*100 >= len(word)*45
}

// looksSecret reports whether a value is something other than a plain word or a small number.
func looksSecret(value string) bool {
	if skip(value, 0, isDigit) == len(value) {
		return len(value) >= 8
	}
	return len(value) >= 20 || len(value) >= 6 && strings.ContainsAny(value, "0123456789!@#$%^&*+=")
}
