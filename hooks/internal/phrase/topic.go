package phrase

import (
	"slices"
	"strings"
	"unicode/utf8"
)

var common = lexicon{class: "common"}

// Topic is the stems of the words that say what a text is about, sorted.
type Topic []string

// TopicOf returns a text's topic. In a script without spaces, each pair of characters counts as a word.
func TopicOf(text string) Topic {
	words := Parse(strings.Map(func(r rune) rune {
		if r == '`' || fold(r) == '"' { // what is quoted is part of the topic
			return ' '
		}
		return r
	}, text)).words
	topic := make(Topic, 0, len(words))
	for i, word := range words {
		first, size := utf8.DecodeRuneInString(word)
		switch {
		case isUnspaced(first):
			if i+1 < len(words) && isUnspaced([]rune(words[i+1])[0]) {
				topic = append(topic, word+words[i+1])
			}
		case isNumber(word):
			topic = append(topic, word)
		case len(word) > size && !common.opens(words[i:i+1]):
			topic = append(topic, stem(word))
		}
	}
	if strings.Contains(text, "m/s") {
		topic = append(topic, "speed")
	}
	slices.Sort(topic)
	return slices.Compact(topic)
}

// stem cuts a word to its first letters, which serves every language that inflects at the end.
func stem(word string) string {
	const letters = 6
	switch word {
	case "faster", "fast", "slower", "slow", "slowly":
		return "speed"
	case "elevator", "elevators":
		return "lift"
	}
	for _, ending := range [...]string{"ing", "ed", "s", "e", "a"} {
		if len(word) > len(ending)+3 && word != "speed" {
			word = strings.TrimSuffix(word, ending)
		}
	}
	count := 0
	for at := range word {
		if count++; count > letters {
			return word[:at]
		}
	}
	return word
}

// Has reports whether the topic has a stem.
func (t Topic) Has(stem string) bool {
	_, found := slices.BinarySearch(t, stem)
	return found
}

// Shared counts the stems of t that other has too.
func (t Topic) Shared(other Topic) (shared int) {
	for _, stem := range t {
		if other.Has(stem) {
			shared++
		}
	}
	return shared
}

// Restates reports whether t names the whole of a rule's topic, or gives its measure another figure.
func (t Topic) Restates(rule Topic) bool {
	shared := t.Shared(rule)
	isMeasure := func(stem string) bool {
		return len(stem) > 1 && isNumber(stem) && strings.Contains(stem, ".") || stem == "speed"
	}
	return shared > 0 && (shared == len(rule) || slices.ContainsFunc(t, isNumber) && slices.ContainsFunc(t, isMeasure) && slices.ContainsFunc(rule, isMeasure))
}
