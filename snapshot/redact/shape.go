package redact

import (
	"strings"
	"unicode/utf8"
)

// keyPrefixes start the keys of common providers.
var keyPrefixes = [...]string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_",
	"glpat-", "xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "AIza", "GOCSPX-", "hf_",
	"npm_", "pypi-", "tskey-", "dop_v1_", "dckr_pat_", "gsk_", "xai-", "nvapi-", "shpat_",
}

// keyLength measures the key that text starts with, given the length of its first word. It is 0 for none.
func keyLength(text string, wordLength int) int {
	const (
		shortestKey    = 16
		shortestRandom = 24
		natsSeed       = 58
		awsKey         = 20
	)
	word := text[:wordLength]
	if strings.HasPrefix(word, "eyJ") || word == "ya29" || word == "SG" { // tokens in dotted parts
		token := strings.TrimRight(text[:skip(text, 0, func(c byte) bool { return inWord(c) || c == '.' })], ".")
		if len(token) >= shortestRandom && len(token) > wordLength {
			return len(token)
		}
	}
	if wordLength < shortestKey || isName(word) {
		return 0
	}
	isAWS := wordLength == awsKey && (word[:4] == "AKIA" || word[:4] == "ASIA")
	if isAWS || wordLength == tokenLength && isToken(word) {
		return wordLength
	}
	for _, prefix := range keyPrefixes {
		if strings.HasPrefix(word, prefix) {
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

// isName knows a name of words and short codes, such as ASIAN_ART_GALLERY_2 or npm_config_registry.
// A key has a long part, or one that mixes letters and digits.
func isName(word string) bool {
	const longestCode, longestWord = 4, 15
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '_' || r == '-' }) {
		letters := skip(part, 0, isLetter)
		if len(part) > longestCode && (letters > longestWord || len(part)-letters > 2) {
			return false
		}
	}
	return true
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
	return utf8.RuneCountInString(value) >= 20 || len(value) >= 6 && strings.ContainsAny(value, "0123456789!@#$%^&*+=")
}

// isMixed reports whether a value is letters and digits, as most passwords are, and no term such as sha256.
func isMixed(value string) bool {
	isPlain := func(c byte) bool { return isLetter(c) || isDigit(c) || strings.IndexByte("!@#$%&*+", c) >= 0 }
	return looksSecret(value) && skip(value, 0, isPlain) == len(value) && isLetter(value[0]) && strings.ContainsAny(value, "0123456789") &&
		!isAmong(value[:skip(value, 0, isLetter)], terms)
}
