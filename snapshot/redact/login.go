package redact

import "strings"

const (
	// logins announce an account's name and its password. Each may end a longer name, as in HTTPBasicAuth.
	logins = "login,logon,log in,sign in,signin,auth,authenticate,credential,credentials,creds,account,password,ssh," +
		"credenciales,credenziali,credenciais,identifiants,zugangsdaten,giriş,логин,账号"
	usualAccounts = "admin administrator root pi ubuntu"
)

// loginPassword finds the password that is paired with an account's name, whose last word is text[start:end]:
// admin / X, robot:X@10.0.0.7, auth=("robot", "X").
func loginPassword(text string, start, end int) (from, to int) {
	sign := skip(text, skip(text, end, isQuote), isBlank)
	if sign == len(text) || text[sign] != '/' && text[sign] != ':' && text[sign] != ',' {
		return 0, 0
	}
	at := skip(text, sign+1, isBlank)
	if at == len(text) || text[sign] == ',' && !isQuote(text[at]) || text[sign] == ':' && at > end+1 {
		return 0, 0
	}
	before := text[max(0, start-2*nearby):start]
	name := text[start-len(before)+skipBack(before, inName) : end]
	before = text[max(0, end-len(name)-2*nearby) : end-len(name)]
	if strings.HasSuffix(before, "/") { // a path
		return 0, 0
	}
	from, to, quoted := valueAt(text, at)
	password, host, _ := strings.Cut(text[from:to], "@")
	if text[sign] != ':' || host == "" || !isDigit(host[0]) || !strings.Contains(host, ".") {
		password, host = text[from:to], ""
	}
	if password == "" || isPlaceholder(password) || strings.HasPrefix(text[from:], Mark) {
		return 0, 0
	}
	user, domain, _ := strings.Cut(name, "@")
	isMail := strings.Contains(domain, ".") && user != "" && user != "git"
	isAccount := isMail || isAmong(name, usualAccounts)
	var found bool
	switch lead := strings.TrimRight(before, "\"'` "); {
	case text[sign] == ',':
		found = quoted && (strings.HasSuffix(lead, "(") || isMixed(password)) && endsInLogin(strings.TrimRight(lead, `([=:" `))
	case isMixed(password):
		found = host != "" || strings.HasPrefix(text[to:], " | chpasswd") || isAccount && (text[sign] == ':' || at > end+1) ||
			hasWord(before, accounts) || namesLogin(before)
	case isAccount: // any other word must be all that is given
		found = !isPathOrName(password) && endsClause(text[to:]) && !carriesSense(password, said) && isLinkedToLogin(lead)
	}
	if !found {
		return 0, 0
	}
	return from, from + len(password)
}

// isLinkedToLogin reports whether a text ends as "login:" and "sign in with" do.
func isLinkedToLogin(text string) bool {
	if head := strings.TrimRight(text, ":=*\r\n "); len(head) < len(text) {
		return endsInLogin(head)
	}
	start := skipBack(text, isLetter)
	return isAmong(text[start:], "is are with using") && endsInLogin(strings.TrimSpace(text[:start]))
}

func namesLogin(text string) bool {
	for end := len(text); end > 0; end-- {
		if (end == len(text) || !isLetter(text[end])) && endsInLogin(text[:end]) {
			return true
		}
	}
	return false
}

func endsInLogin(text string) bool {
	for login := range strings.SplitSeq(logins, ",") {
		if endsWith(text, login) {
			return true
		}
	}
	return false
}

func inName(c byte) bool { return inWord(c) || c == '.' || c == '@' || c == '+' }
