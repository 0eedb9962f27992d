package phrase

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// Signs are what a message may hold.
type Signs uint8

// The signs.
const (
	MayLast Signs = 1 << iota
	MayLift
	MayLimit
)

// The constants of FNV-1a.
const (
	hashStart uint32 = 2166136261
	hashPrime uint32 = 16777619
)

// A signTable holds what each phrase is a sign of, by the hash of its last word or two.
type signTable struct {
	isLast [1 << 13]bool // by the hash of a last word: most look-ups end here
	slots  [1 << 11]struct {
		key   uint32
		signs Signs
	}
}

// slot returns where a key is, or would be.
func (t *signTable) slot(key uint32) uint32 {
	i := (key ^ key>>15) % uint32(len(t.slots))
	for t.slots[i].signs != 0 && t.slots[i].key != key {
		i = (i + 1) % uint32(len(t.slots))
	}
	return i
}

func (t *signTable) add(previous, last string, signs Signs) {
	key := pair(hash(previous), hash(last))
	entry := &t.slots[t.slot(key)]
	entry.key, entry.signs = key, entry.signs|signs
	t.isLast[hash(last)%uint32(len(t.isLast))] = true
}

// at returns the signs of a word, alone and after the one before it, given their hashes.
func (t *signTable) at(previous, last uint32) Signs {
	if !t.isLast[last%uint32(len(t.isLast))] {
		return 0
	}
	return t.slots[t.slot(pair(hashStart, last))].signs | t.slots[t.slot(pair(previous, last))].signs
}

var (
	signsOnce sync.Once
	signs     signTable
)

func buildSigns() {
	for _, of := range []struct {
		*lexicon
		Signs
	}{{&lasting, MayLast}, {&leading, MayLast}, {&inner, MayLast}, {&lifts, MayLift}, {&retracts, MayLift}, {&limits, MayLimit}} {
		for e := range of.entries() {
			words := strings.Fields(e.first + " " + e.rest)
			last, previous := words[len(words)-1], ""
			if len(words) > 1 && !strings.ContainsAny(words[len(words)-2], "*#") {
				previous = words[len(words)-2]
			}
			if strings.ContainsAny(last, "*#") {
				last, previous = previous, ""
			}
			if previous == "not" { // which may be written as part of a contraction
				previous = ""
			}
			if last != "" && last[0] < utf8.RuneSelf { // the other scripts and endings are read by their words
				signs.add(previous, last, of.Signs)
			}
		}
	}
	for _, contraction := range []string{"dont", "cant", "cannot", "mustnt", "shouldnt"} {
		signs.add("", contraction, MayLimit)
	}
}

func hash(word string) uint32 {
	sum := hashStart
	for i := range len(word) {
		sum = (sum ^ uint32(word[i])) * hashPrime
	}
	return sum
}

func pair(previous, last uint32) uint32 { return previous*hashPrime + last }

// Glance tells, many times faster than [Own], what a message may hold. It never misses [MayLast].
// It is for choosing which of very many messages to read.
func Glance(message string) Signs {
	signsOnce.Do(buildSigns)
	var found Signs
	previous, sum := hashStart, hashStart
	for i := range len(message) {
		switch c := message[i]; {
		case (c|0x20)-'a' < 26:
			sum = (sum ^ uint32(c|0x20)) * hashPrime
		case c >= utf8.RuneSelf:
			return glanceAtWords(Parse(message))
		case c != '\'' && sum != hashStart:
			found |= signs.at(previous, sum)
			previous, sum = sum, hashStart
		}
	}
	return found | signs.at(previous, sum)
}

func glanceAtWords(s Sentence) Signs {
	var found Signs
	words := s.words
	if s.HasMarker() {
		found |= MayLast
	}
	if lifts.in(words) || retracts.in(words) {
		found |= MayLift
	}
	if limits.in(words) {
		found |= MayLimit
	}
	return found
}
