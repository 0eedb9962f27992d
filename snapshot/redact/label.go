package redact

import "strings"

// label is a kind of word that announces a secret.
type label int

const (
	noLabel       label = iota
	passwordLabel       // whatever is assigned to it is secret
	tokenLabel          // also an everyday word, so its value must look secret
	schemeLabel         // the value follows after a space, as in an Authorization header
	pinLabel            // the value is four digits or more
)

// labelOf classifies a word by its ending, so that DB_PASSWORD and apiKey count and max_tokens does not.
func labelOf(word string) label {
	ends := func(endings ...string) bool {
		for _, ending := range endings {
			if len(word) >= len(ending) && strings.EqualFold(word[len(word)-len(ending):], ending) {
				return true
			}
		}
		return false
	}
	is := func(name string) bool { return strings.EqualFold(word, name) }
	switch word[len(word)-1] | 0x20 { // most words are dismissed by their last letter
	case 'a', 'd', 'e', 'i', 'k', 's':
		// Words are ASCII here, so şifre arrives without its first letter.
		if ends("password", "passwd", "passphrase", "passcode", "_pass", "_pwd", "requirepass", "psk", "ifre", "ifresi", "parola") {
			return passwordLabel
		}
		if is("pass") || is("pwd") || ends("credentials") {
			return tokenLabel
		}
	case 'c', 'r':
		if is("bearer") || is("basic") {
			return schemeLabel
		}
	case 'h', 'l', 'n', 't', 'y':
		if ends("_secret", "_token", "api_key", "api-key", "apikey", "access_key", "secret_key", "private_key") {
			return passwordLabel
		}
		if ends("secret", "token", "key", "auth", "authorization", "credential") {
			return tokenLabel
		}
		if word == "PIN" {
			return pinLabel
		}
	}
	return noLabel
}

// labelled finds the value of the label that ends at text[at]: after "=", ":", "is" or a space.
func labelled(text string, at int, kind label, isFlag bool) (from, to int) {
	from = skip(text, at, func(c byte) bool { return isQuote(c) || c == '*' })
	from = skip(text, from, isBlank)
	after := skip(text, from, func(c byte) bool { return c == ':' || c == '=' })
	assigned := after > from || isFlag
	said := false
	if !assigned {
		if from == at {
			return 0, 0
		}
		if verb := verbEnd(text, from); verb > 0 {
			after, said = verb, true
		}
	}
	from, to, quoted := valueAt(text, skip(text, after, func(c byte) bool { return isBlank(c) || c == '*' }))
	value := text[from:to]
	if value == "" || strings.HasPrefix(text[from:], Mark) || isPlaceholder(value) {
		return 0, 0
	}
	secret := looksSecret(value) && !isPathOrName(value)
	switch kind {
	case passwordLabel:
		last := to == len(text) || !isBlank(text[to])
		secret = secret || assigned || quoted || isPIN(value) || said && last && !isState(value)
	case tokenLabel:
		secret = secret && (assigned || said || len(value) >= 16)
	case schemeLabel:
		secret = secret && len(value) >= 8
	case pinLabel:
		secret = isPIN(value)
	}
	if !secret {
		return 0, 0
	}
	return from, to
}

// verbEnd steps over "is" and "for the router is", and returns 0 if neither starts at text[at].
func verbEnd(text string, at int) int {
	const reach = 48
	ahead := text[at-1 : min(len(text), at+reach)]
	verb := max(strings.Index(ahead, " is "), strings.Index(ahead, " is: "))
	if verb == 0 || verb > 0 && strings.HasPrefix(ahead, " for ") {
		return at + verb + len("is ")
	}
	return 0
}

// valueAt returns the span of the value at text[at], without its quotes or the punctuation after it.
func valueAt(text string, at int) (from, to int, quoted bool) {
	const longest = 4096
	text = text[:min(len(text), at+longest)]
	if at < len(text) && isQuote(text[at]) {
		line, _, _ := strings.Cut(text[at+1:], "\n")
		if length := strings.IndexByte(line, text[at]); length >= 0 {
			return at + 1, at + 1 + length, true
		}
		at++
	}
	return at, at + len(strings.TrimRight(text[at:skip(text, at, inValue)], ".,;:)}?")), false
}

func isPIN(value string) bool { return len(value) >= 4 && skip(value, 0, isDigit) == len(value) }

// isPlaceholder knows ${NAME}, <name> and the like, which stand for a secret without being one.
func isPlaceholder(value string) bool {
	for _, prefix := range [...]string{"${", "$(", "{{", "<"} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	return value[0] == '$' && value == strings.ToUpper(value) || value == "true" || value == "false" || value == "null"
}

// isPathOrName knows a file's path, a URL and a key such as robot:depth:latest.
func isPathOrName(value string) bool {
	return value[0] == '/' || value[0] == '~' || value[0] == '.' || strings.Contains(value, "://") ||
		strings.ContainsAny(value, ":.") && !strings.ContainsAny(value, "0123456789")
}

// isState knows what people say about a password without giving it away.
func isState(word string) bool {
	switch strings.ToLower(word) {
	case "wrong", "incorrect", "invalid", "correct", "right", "secret", "private", "confidential", "required",
		"needed", "missing", "empty", "set", "unset", "expired", "changed", "unknown", "weak", "fine", "ok",
		"valid", "optional", "forbidden", "there", "here":
		return true
	}
	return false
}
