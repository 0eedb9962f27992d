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

const (
	signSlots = 1 << 16
	// The constants of FNV-1a.
	hashStart uint32 = 2166136261
	hashPrime uint32 = 16777619
)

// signs holds, at the hash of the last word or two of each phrase, what that phrase is a sign of.
var signs struct {
	once  sync.Once
	table *[signSlots]Signs
}

func buildSigns() {
	signs.table = new([signSlots]Signs)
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
			signs.table[pair(hash(previous), hash(last))] |= of.Signs
		}
	}
	for _, contraction := range []string{"dont", "cant", "cannot", "mustnt", "shouldnt"} {
		signs.table[pair(hashStart, hash(contraction))] |= MayLimit
	}
}

func hash(word string) uint32 {
	sum := hashStart
	for i := range len(word) {
		sum = (sum ^ uint32(word[i])) * hashPrime
	}
	return sum
}

func pair(previous, last uint32) uint16 {
	sum := previous*hashPrime + last
	return uint16(sum ^ sum>>16)
}

// Glance tells, many times faster than [Own], what a message may hold. It never misses [MayLast].
// It is for choosing which of very many messages to read.
func Glance(message string) Signs {
	signs.once.Do(buildSigns)
	var found Signs
	table, previous, sum := signs.table, hashStart, hashStart
	for i := range len(message) {
		switch c := message[i]; {
		case (c|0x20)-'a' < 26:
			sum = (sum ^ uint32(c|0x20)) * hashPrime
		case c >= utf8.RuneSelf:
			return glanceAtWords(Parse(message).words)
		case c != '\'' && sum != hashStart:
			found |= table[pair(hashStart, sum)] | table[pair(previous, sum)]
			previous, sum = sum, hashStart
		}
	}
	return found | table[pair(hashStart, sum)] | table[pair(previous, sum)]
}

func glanceAtWords(words []string) Signs {
	var found Signs
	if lasting.in(words) || leading.in(words) || inner.in(words) {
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
