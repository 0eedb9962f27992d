package redact

import "strings"

// secretOptions returns the options after which a program takes a password, if word names one that does.
// Options that say so themselves, such as --password, are labels.
func secretOptions(word string) string {
	switch word {
	case "redis-cli", "valkey-cli", "redis-benchmark":
		return "-a AUTH"
	case "sshpass", "login", "mongosh", "mysql", "mysqldump", "mariadb":
		return "-p"
	case "mosquitto_pub", "mosquitto_sub", "ipmitool", "unzip", "zip":
		return "-P"
	case "curl":
		return "-u -U --user --proxy-user"
	case "nmcli":
		return "password"
	}
	return ""
}

// optionValue finds the password that the word text[at:end] brings, if it is one of a program's options.
func optionValue(text string, at, end int, options string) (from, to int, found bool) {
	word := text[at:end]
	for option := range strings.SplitSeq(options, " ") {
		isShort := len(option) == len("-p")
		if word != option && (!isShort || !strings.HasPrefix(word, option)) {
			continue
		}
		from, to, _ = valueAt(text, skip(text, at+len(option), func(c byte) bool { return isBlank(c) || c == '=' }))
		if strings.HasPrefix(options, "-u") { // USER:PASSWORD
			user, _, _ := strings.Cut(text[from:to], ":")
			from = min(from+len(user)+1, to)
		}
		if value := text[from:to]; value == "" || value[0] == '-' || strings.HasPrefix(text[from:], Mark) || isPlaceholder(value) || isSmallWord(value) {
			return 0, 0, true
		}
		return from, to, true
	}
	return 0, 0, false
}
