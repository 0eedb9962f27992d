package redact

import (
	"strings"
	"unicode"
)

// label is a kind of word that announces a secret.
type label int

const (
	noLabel       label = iota
	passwordLabel       // a plain word may be its value
	phraseLabel         // and so may three
	foreignLabel        // a password's in another language or for short, of which only one word is taken
	ownedLabel          // likewise, with an ending that says whose it is, so that no verb is needed
	accountLabel        // a token's, of which the password may come after a name
	shortLabel          // "pass" or "pwd": a password's in a setting or beside an account's name, and else a token's
	tokenLabel          // also an everyday word, so its value must look secret
	schemeLabel         // the value follows after a space, as in an Authorization header
	pinLabel            // the value is four digits or more
)

// labelOf classifies a word by its ending, so that DB_PASSWORD and apiKey count and max_tokens does not.
func labelOf(word string) label {
	ends := func(endings ...string) bool {
		for _, ending := range endings {
			if endsWith(word, ending) {
				return true
			}
		}
		return false
	}
	is := func(name string) bool { return len(word) == len(name) && strings.EqualFold(word, name) }
	if is("pw") || ends("_pw") {
		return foreignLabel
	} else if len(word) < len("psk") {
		return noLabel
	}
	// Words are ASCII here, so şifre arrives without its first letter, and contraseña without its last two.
	switch string([]byte{word[0] | 0x20, word[1] | 0x20, word[2] | 0x20}) {
	case "ifr", "sif", "par", "pas", "ken", "con", "sen", "wac", "san", "hes":
		if isAmong(word, "ifrem ifremiz ifresi sifrem sifremiz sifresi parolam parolas") {
			return ownedLabel
		} else if isAmong(word, "ifre ifreniz sifre parola passwort kennwort contrase contrasena senha passe wachtwoord sandi heslo pasword passwords") {
			return foreignLabel
		}
	}
	switch word[len(word)-1] | 0x20 { // most words are dismissed by their last letter
	case 'd', 'e', 'k', 's':
		switch {
		case ends("passphrase"):
			return phraseLabel
		case ends("password", "passwd", "passcode", "_pass", "_pwd", "requirepass", "psk"), word == "IDENTIFIED":
			return passwordLabel
		case is("pass"), is("--pass"), is("pwd"), strings.HasSuffix(word, "Pass"), strings.HasSuffix(word, "Pwd"):
			return shortLabel
		case ends("credentials"), is("creds"):
			return accountLabel
		}
	case 'c', 'r':
		if is("bearer") || is("basic") {
			return schemeLabel
		}
	case 'h', 'l', 'n', 't', 'y':
		switch {
		case ends("_secret", "_token", "api_key", "api-key", "apikey", "access_key", "secret_key", "private_key"):
			return passwordLabel
		case ends("secret", "token", "key", "auth", "authorization", "credential"):
			return tokenLabel
		case is("pin"):
			return pinLabel
		}
	}
	return noLabel
}

// scriptLabel measures the word for a password, not all in ASCII, that text starts with. It is 0 for none.
func scriptLabel(text string) int {
	for _, word := range [...]string{"пароль", "Пароль", "lösenord", "Lösenord", "mật khẩu", "Mật khẩu", "密码", "密碼", "パスワード", "비밀번호", "hasło", "Hasło", "كلمة المرور", "पासवर्ड"} {
		if strings.HasPrefix(text, word) {
			return len(word)
		}
	}
	return 0
}

// link is what joins a label to its value.
type link int

const (
	adjacent link = iota // only a space
	said                 // "is", "was changed to"
	colon                // which also ends a clause of prose
	assigned             // "=", or the space after a flag
)

// labelled finds the value of the label text[start:end].
//
// What looks like a secret goes. A plain word goes only where a sentence cannot be meant: after "=",
// in quotes, or where [isGiven] says so. A word that may carry a sentence's sense never goes.
func labelled(text string, start, end int, kind label) (from, to int) {
	if from, to = linked(text, start, end, kind); from < to {
		_, pairEnd := loginPassword(text, from, to) // "user and password: admin / X"
		return from, max(to, pairEnd)
	} else if kind >= shortLabel || strings.Contains(text[end:min(len(text), end+nearby)], Mark) {
		return 0, 0
	}
	return near(text, start, end)
}

// nearby is how many bytes after its label a password may start.
const nearby = 40

// near finds a mix of letters and digits later in a password label's sentence, whatever joins the two. After
// a preposition, such a word more often names what the password is for.
func near(text string, start, end int) (from, to int) {
	if hasWord(clauseBefore(text, start), negations) || end < len(text) && strings.IndexByte(`./\("'`+"`", text[end]) >= 0 {
		return 0, 0
	}
	previous := ""
	for at := end; at < min(len(text), end+nearby) && text[at] != '\n'; at = skip(text, max(to, at+1), isBlank) {
		from, to, _ = valueAt(text, at)
		if name := skip(text[:to], from, isLetter); name > from && name < to && (text[name] == ':' || text[name] == '/') {
			from = name + 1
		}
		if isMixed(text[from:to]) && !isAmong(previous, prepositions) {
			return from, to
		}
		if previous = text[from:to]; to < len(text) && strings.IndexByte(".?;", text[to]) >= 0 {
			break
		}
	}
	return 0, 0
}

// linked finds the value that is joined to the label text[start:end].
func linked(text string, start, end int, kind label) (from, to int) {
	at, how := linkAt(text, start, end)
	if at == end && !endsLine(text[at:]) {
		return 0, 0
	}
	hasAccount := hasWord(text[max(0, start-nearby):start], accounts)
	at = skip(text, at, func(c byte) bool { return isBlank(c) || c == '*' })
	if endsLine(text[at:]) && how != assigned && (kind < accountLabel || how == colon) {
		if from, to = below(text, at, hasAccount && kind < accountLabel); kind < accountLabel || from == to {
			return from, to
		}
		at = from
	}
	from, to, quoted := valueAt(text, at)
	value := text[from:to]
	secret := value != "" && looksSecret(value) && !isPathOrName(value)
	isPlaced := how == assigned || how == colon && (hasAccount || quoted) || isMixed(value) && (hasAccount || endsClause(text[to:]))
	if kind == shortLabel && isPlaced && len(value) > len("null") && !isPathOrName(value) {
		kind = foreignLabel
	} else if kind == shortLabel || kind == accountLabel {
		kind = tokenLabel
	}
	if value == "" || !secret && (kind == tokenLabel || kind == schemeLabel) {
		return 0, 0
	}
	if strings.HasPrefix(text[from:], Mark) || isPlaceholder(value) || !quoted && isAmong(strings.TrimRight(value, "!"), negations) {
		return 0, 0
	}
	if kind == ownedLabel {
		how = max(how, said)
	}
	last := endsClause(text[to:])
	switch kind {
	case tokenLabel:
		secret = how == assigned || len(value) >= 16 || how != adjacent && (quoted || last) && !isMeasure(value)
	case schemeLabel:
		secret = len(value) >= 8
	case pinLabel:
		secret = isPIN(value)
	default:
		if end := phraseEnd(text, from, kind); how != adjacent && !quoted && end > 0 {
			return from, end
		}
		isSetting := how == colon && strings.Contains(text[start:end], "_")
		isLogin := hasAccount && last && how == adjacent && skip(value, 0, isLetter) == len(value) &&
			!strings.HasPrefix(text[to:], ":") && !hasWord(clauseBefore(text, start), negations)
		secret = secret && (how != adjacent || !isMeasure(value)) || quoted || isPIN(value) || how == assigned ||
			(isSetting || isLogin || isGiven(clauseBefore(text, start), how, text[to:])) && !carriesSense(value, how)
	}
	if !secret {
		return 0, 0
	}
	return from, to
}

// below finds a value that has the next line after text[at] to itself, as in a form or a fence. A plain word
// counts only if it may be one, and is in lower case as no heading is.
func below(text string, at int, mayBePlain bool) (from, to int) {
	isSpace := func(c byte) bool { return c <= ' ' }
	at = skip(text[:min(len(text), at+nearby)], at, isSpace)
	if strings.HasPrefix(text[at:], "```") {
		at = skip(text, skip(text, at+len("```"), isLetter), isSpace)
	}
	from, to, _ = valueAt(text, at)
	value, rest := text[from:to], text[skip(text, to, func(c byte) bool { return isBlank(c) || isQuote(c) || c == '.' }):]
	if value == "" || !endsLine(rest) || isPathOrName(value) || isPlaceholder(value) || value == Mark {
		return 0, 0
	}
	if isPIN(value) || looksSecret(value) && strings.ContainsFunc(value, unicode.IsLetter) && !strings.ContainsAny(strings.TrimRight(value, "="), "=(<[/|") ||
		mayBePlain && skip(value, 0, isLower) == len(value) && !carriesSense(value, said) {
		return from, to
	}
	return 0, 0
}

// isGiven reports whether a plain word stands where a password is given, by the words of its clause before
// the label, their link, and the text after the word. In mid-sentence, a small word must follow it.
func isGiven(before string, how link, rest string) bool {
	isLast := endsClause(rest)
	if next, _, _ := strings.Cut(strings.TrimLeft(rest, " "), " "); !isLast && !isSmallWord(next) && !isAmong(next, connectives) {
		return false
	}
	switch how {
	case adjacent: // "log in with the password swordfish"
		return isUsed(before, 3) || strings.HasSuffix(before, " and") && hasWord(before, "user username login as")
	case colon: // after a longer clause comes what to do: "if asked for the password: point to the desk"
		return isLast || strings.Count(before, " ") < 2
	}
	return true
}

// clauseBefore returns the last words of the clause that leads up to text[at].
func clauseBefore(text string, at int) string {
	const reach = 48 // bytes
	before := text[max(0, at-reach):at]
	return strings.TrimSpace(before[strings.LastIndexAny(before, ".,;:!?\n")+1:])
}

// isUsed reports whether a clause has a word such as "use" among its last few, and no negation.
func isUsed(clause string, few int) bool {
	start := len(clause)
	for range few {
		start = max(0, strings.LastIndexByte(clause[:start], ' '))
	}
	return hasWord(clause[start:], uses) && !hasWord(clause, negations)
}

func endsLine(rest string) bool { return rest == "" || rest[0] == '\n' || rest[0] == '\r' }

// namedAfter finds the secret at text[at] if the words after it say that it is one.
func namedAfter(text string, at int) (from, to int) {
	from, to, _ = valueAt(text, at)
	value := text[from:to]
	if value == "" || isPathOrName(value) {
		return 0, 0
	}
	const reach = 20 // bytes, as of "the wifi password"
	rest := strings.TrimLeft(text[to:], `"' `)
	link, name, _ := strings.Cut(rest[:min(len(rest), len("as ")+reach)], " ")
	isNamed := isAmong(link, "as is") && (strings.HasPrefix(name, "the ") || strings.HasPrefix(name, "my ")) && namesPassword(name)
	if !isNamed && !strings.HasPrefix(rest, "| sudo -S") {
		return 0, 0
	}
	if isNamed && !looksSecret(value) { // a plain word must open its clause, or be what is to be used
		before := clauseBefore(text, at)
		if carriesSense(value, said) || before != "" && !isUsed(before, 1) {
			return 0, 0
		}
	}
	return from, to
}

func namesPassword(text string) bool {
	for word := range strings.FieldsSeq(text) {
		if kind := labelOf(word[:skip(word, 0, inWord)]); kind != noLabel && kind < accountLabel || kind == pinLabel || scriptLabel(word) > 0 {
			return true
		}
	}
	return false
}

// linkAt steps over what joins the label text[start:end] to its value.
func linkAt(text string, start, end int) (after int, how link) {
	at := end
	for _, ending := range [...]string{"ña", "ı"} { // of contraseña and parolası
		if strings.HasPrefix(text[at:], ending) {
			at += len(ending)
		}
	}
	if strings.HasPrefix(text[at:], "'s ") {
		return at + len("'s"), said
	} else if strings.HasPrefix(text[at:], ">") && strings.HasSuffix(text[:start], "<") && skip(text, at+1, inWord) > at+1 {
		return at + len(">"), assigned
	}
	at = skip(text, skip(text, at, func(c byte) bool { return isQuote(c) || c == '*' }), isBlank)
	if after = skip(text, at, func(c byte) bool { return c == ':' || c == '=' }); text[start] == '-' || strings.Contains(text[at:after], "=") {
		return skip(text, after, func(c byte) bool { return c == '>' }), assigned
	} else if after > at {
		return after, colon
	}
	for _, sign := range [...]string{"：", "是", "为", "は", "는"} {
		if strings.HasPrefix(text[at:], sign) {
			return at + len(sign), said
		}
	}
	if after = verbEnd(text, start, at); after > 0 {
		return after, said
	}
	if at > end && isQuote(text[at-1]) && !isQuote(text[max(start-1, 0)]) {
		at-- // it opens the value
	}
	return at, adjacent
}

// verbEnd steps over "is", "for the router is now" and "was changed to" at text[at], after a label
// that begins at start. It returns 0 if there is none.
func verbEnd(text string, start, at int) (end int) {
	const (
		reach   = 8 // words
		changes = "change changed changing set reset update updated"
	)
	text = text[:min(len(text), at+32*reach)]
	changed, qualified := hasWord(clauseBefore(text, start), changes), false
	for range reach {
		next := skip(text, at, inValue)
		word := strings.TrimSuffix(text[at:next], ":")
		switch {
		case word == "BY", isAmong(word, "is was ist lautet es est é è"), end > 0 && isAmong(word, "now still"):
			end = next
		case word == "to" && changed, qualified && end == 0 && next > at+len(word):
			return next
		case isAmong(word, changes):
			changed = true
		case isAmong(word, "has been got just"):
		case end == 0 && isAmong(word, "for of on"):
			qualified = true
		case end > 0 || !qualified || word == "" || strings.ContainsAny(word, ".,;?!"):
			return end
		}
		at = skip(text, next, isBlank)
	}
	return end
}

// phraseEnd returns the end of the passphrase of several words at text[at], or 0. It is a whole
// clause with none of the small words that make a sentence.
func phraseEnd(text string, at int, kind label) int {
	const longest = 24 // words
	shortest := 4
	if kind == phraseLabel {
		shortest = 3
	} else if kind != passwordLabel {
		return 0
	}
	for words := 1; words <= longest; words++ {
		from, to, quoted := valueAt(text, at)
		if word := text[from:to]; quoted || word == "" || isSmallWord(word) || skip(word, 0, isLetter) < len(word) {
			return 0
		}
		if endsClause(text[to:]) {
			if words < shortest {
				return 0
			}
			return to
		}
		at = skip(text, to, isBlank)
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
	value, _, _ := strings.Cut(text[at:skip(text, at, inValue)], "</")
	if wide := strings.IndexFunc(value, isIdeographic); wide >= 0 { // such a sentence goes on with no space
		value = value[:wide]
	}
	return at, at + len(strings.TrimRight(value, ".,;:)}?")), false
}

func isIdeographic(r rune) bool { return r >= 0x3000 && r <= 0xffef }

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
