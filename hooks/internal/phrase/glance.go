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
	MayLast Signs = 1 << iota // a standing rule
	MayLift                   // what lifts one
	MayLimit
)

var signClasses = [...]struct {
	*lexicon
	Signs
}{{&lasting, MayLast}, {&leading, MayLast}, {&inner, MayLast}, {&lifts, MayLift}, {&retracts, MayLift}, {&bans, MayLimit}, {&limits, MayLimit}}

// signTable holds what each phrase in ASCII is a sign of, by the hashes of its last two words.
var signTable struct {
	once   sync.Once
	ofLast [1 << 14]Signs // by the last word alone: most look-ups end here
	signs  map[[2]uint32]Signs
}

func buildSigns() {
	signTable.signs = make(map[[2]uint32]Signs)
	for _, class := range signClasses {
		class.once.Do(class.build)
		for _, e := range class.entries {
			var key [2]uint32
			for word := range strings.FieldsSeq(strings.ReplaceAll(e.first+" "+e.rest, "do not", "dont")) {
				if strings.ContainsAny(word, "*#") { // a pattern may be any word, and a marker never ends in one
					key = [2]uint32{}
					continue
				}
				key = [2]uint32{key[1], 0}
				for _, c := range []byte(word) {
					key[1] = hash(key[1], c)
				}
			}
			signTable.ofLast[key[1]%uint32(len(signTable.ofLast))] |= class.Signs
			signTable.signs[key] |= class.Signs
		}
	}
}

func hash(sum uint32, c byte) uint32 { return sum*33 + uint32(c|0x20) }

// Glance tells, many times faster than [Own], which of the wanted signs a message has. It is for choosing
// which of very many messages to read.
func Glance(message string, wanted Signs) (found Signs) {
	signTable.once.Do(buildSigns)
	var previous, sum uint32
	for i := 0; i <= len(message); i++ {
		for ; i < len(message) && (message[i]|0x20)-'a' < 26; i++ {
			sum = hash(sum, message[i])
		}
		switch {
		case i < len(message) && message[i] >= utf8.RuneSelf:
			return glanceAtWords(Parse(message).words) & wanted
		case sum != 0 && (i == len(message) || message[i] != '\''):
			if signTable.ofLast[sum%uint32(len(signTable.ofLast))]&wanted&^found != 0 {
				found |= signTable.signs[[2]uint32{0, sum}] | signTable.signs[[2]uint32{previous, sum}]
			}
			previous, sum = sum, 0
		}
	}
	return found & wanted
}

func glanceAtWords(words []string) (found Signs) {
	for _, class := range signClasses {
		if class.in(words) {
			found |= class.Signs
		}
	}
	return found
}
