package redact

import "strings"

// The lists of words are strings, which cost a hook nothing to set up.
const (
	// negations turn a sentence round, in the languages that have a label here.
	negations = "never no not don dont don't don’t none nobody nothing cannot without only asla sakın hayır değil yok hiç " +
		"nie niemals nicht kein keine nunca jamás não jamais pas ne nooit niet никогда не нет нельзя"
	smallWords = "a an the this that these those it its them they you your we our us i me my his her is are was be been " +
		"do does can must should will may to of in on at by with from under behind every each any all always what who"
	connectives  = "for when while because until unless since as which where use using just though or now here there para für pour"
	prepositions = "for of on in to at from into via like für de del do du"
	accounts     = "user user: username username: login login: ssh sudo root admin wifi"
	terms        = "sha aes rsa argon pbkdf base oauth wpa utf python esp stm int uint float" // before a figure
	uses         = "with using use enter type try con mit avec"
	// verdicts are what people say about a password, or say to do, without giving it away.
	verdicts = "wrong incorrect invalid correct right secret private public empty set unset unknown weak strong fine ok " +
		"valid optional forbidden there here missing new old long short same different important safe yours mine ours " +
		"hidden gone lost anything something anyone everyone off-limits refuse decline deny ignore stop ask wait yes " +
		"written kept shown given known sent taken chosen forgotten stolen broken held put made meant left found read told " +
		"part due worth also already still often sometimes too very quite rather so like how why either " +
		"neither below above inside outside back blank clear plain easy hard bad good better simple similar secure sure common " +
		"unique equal ready case enough about over out up down off one else somewhere fake real " +
		"password manager field prompt box reset policy file page form screen hash hint login option flag feature protection input " +
		"dialog check change list generator vault store again first instead authentication recovery parameter variable validation " +
		"irrelevant relevant absent present pending expiring changing working failing leaking showing being going " +
		"gizli yasak yanlış doğru ne nedir var değişti unuttum geheim falsch verboten secreta secreto incorrecta prohibido interdit"
)

// isAmong reports whether a word, in any case, is in a list parted by spaces.
func isAmong(word, list string) bool {
	for start, end := 0, len(word); word != "" && end <= len(list); start, end = start+1, end+1 {
		isWhole := (end == len(list) || list[end] == ' ') && (start == 0 || list[start-1] == ' ')
		if isWhole && strings.EqualFold(list[start:end], word) {
			return true
		}
	}
	return false
}

func hasWord(text, list string) bool {
	for word := range strings.FieldsSeq(text) {
		if isAmong(word, list) {
			return true
		}
	}
	return false
}

func isSmallWord(word string) bool { return isAmong(word, negations) || isAmong(word, smallWords) }

// carriesSense reports whether a plain word after a label is more likely part of a sentence than a password.
func carriesSense(word string, how link) bool {
	word = strings.TrimRight(word, "!")
	ends := func(endings string) bool {
		for ending := range strings.SplitSeq(endings, " ") {
			if len(word) > len(ending)+2 && strings.HasSuffix(word, ending) {
				return true
			}
		}
		return false
	}
	const (
		describes = "ed able ible ive ial ly ory ical" // "The password is restricted."
		forbids   = "eme lma rma şma meyin mayın"      // Turkish, whose "do not" is an ending
	)
	return isSmallWord(word) || isAmong(word, connectives) || isAmong(word, verdicts) || ends(forbids) || how != colon && ends(describes)
}

// endsClause reports whether rest, which follows a word, begins with no more of the word's clause.
func endsClause(rest string) bool {
	at := skip(rest, 0, isBlank)
	if at == len(rest) || at == 0 && rest[0] != '\'' || at > 0 && rest[at] < 0x80 && !inWord(rest[at]) {
		return true
	}
	next := rest[at:skip(rest, at, inWord)]
	return isAmong(next, "- -- and but so then if please now today ve und y et")
}

// isMeasure knows a number with a unit, such as 1200mm or 0.5m/s.
func isMeasure(value string) bool {
	unit := skip(value, 0, func(c byte) bool { return isDigit(c) || c == '.' || c == ',' })
	return unit > 0 && isAmong(value[unit:], "mm cm m km m/s cm/s km/h ms s sec seconds min mins minutes h hours kg g deg degrees ft in metres meters %")
}
