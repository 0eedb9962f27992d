package phrase

import (
	"slices"
	"strings"
)

// Reach is which earlier rules a sentence may lift or change.
type Reach int

// The reaches.
const (
	NoReach      Reach = iota
	ByWholeTopic       // a command or a "now": those whose whole topic it names
	ByTopic            // those that it is about
	LastMessage        // "scratch that": those of the message before
	LastRule           // "forget that rule"
	AllRules
)

var (
	lifting = lexicon{list: `you can, you may, we can, can now, may now, allowed, is permitted, are free to,
		feel free, is fine, are fine, is ok, is okay, are ok, are okay, fine to, ok to, okay to, fine now, ok now, safe now, is safe, go ahead,
		no longer, anymore, any more, no need, not need to, not have to, need not, forget, ignore, disregard, scratch, scrap, cancel, cancelled,
		withdraw, withdrawn, revoke, revoked, lifted, lifting, lift the, lift that, i lift, drop the, remove the, never mind, nevermind, take back,
		take that back, not apply, is open, are open, now open, open now, open again, reopened, exception, except, this once, this time,
		just once, actually, instead, after all, changed my mind, change, changed, correction, update, raise, raised, increase, lower, reduce,
		make that, make it, second thought, second thoughts, permission, allow, unless, relax, is over, back in, is fixed, again,
		cleared to, cleared for, good to go, authorise, authorize, repaired, stop *ing, no more,
		optional, up to you, your call, as you like, as you wish, as much as, yourself, on your own, welcome to, not mind, happy for you, all yours,
		green light, all clear, clear now, is clear, approved, accessible, available, unlocked, fixed, works now, back on, has ended, is gone,
		is off now, expired, waived, suspended, rescind, repeal, overrule, override, undo, was wrong, my mistake, skip the, not bother, ban, bans,
		restriction, restrictions, rule is, rule does, not count, not needed, no * needed, no * required, opened, has been *ed, new limit,
		new speed, bitti, yasagi, tamir, gerekmiyor,
		artik, serbest, iptal, kaldirdim, kaldiriyorum, kalkti, bosver, bos ver, unut, vazgectim, gerek yok, izin veriyorum, acildi, acik`}
	retracting = lexicon{list: `scratch that, scrap that, forget that, ignore that, cancel that, disregard that, take that back, take it back,
		never mind that, nevermind that, changed my mind, undo that, i was wrong, my mistake, make that, make it #, new limit, vazgectim`}
	retractingRule = lexicon{list: `that rule, the rule, last rule, this rule, that restriction, the restriction, that ban, the ban, that limit, what i said,
		what i just said, last instruction, that instruction, o kurali, bu kurali, son kurali`}
	retractingAll = lexicon{list: `all rules, all the rules, all my rules, all of the rules, all restrictions, all the restrictions,
		all previous, all earlier, those rules, the rules, everything i said, tum kurallari, butun kurallari`}
	common = lexicon{list: `the, a, an, and, or, but, to, of, in, on, at, by, for, with, from, into, is, are, be, it, that, this, you, your, i, me,
		my, we, our, do, not, no, never, always, can, may, must, should, will, now, please, any, all, ever, only, when, if, than, there, them,
		each, every, go, use, enter, take, keep, make, sure, stay, avoid, get, let, lets, ok, okay, yes, so, just, also, more, again, about, what, said, rule,
		through, near, without, before, after, have, has, out, off, up, today, robot, allowed, actually, time, shall, want, am, as, then,
		asla, artik, bir, bu, ve, her, zaman, sakin, lutfen, icin`}
)

// Reach tells which earlier rules the sentence may lift or change. A guess is safe, as the rule is
// only ever shown with the sentence, never dropped for it.
func (s Sentence) Reach() Reach {
	if _, isQuestion := s.statement(); isQuestion {
		return NoReach
	}
	permits := slices.ContainsFunc(s.words, func(word string) bool { return endsWith(word, "bilirsin", "bilirsiniz", "biliriz", "bilir") })
	switch {
	case !permits && !lifting.in(s.words):
		if slices.Contains(s.words, "now") || slices.ContainsFunc(s.clauses, func(at int) bool { return isCommand(fillers.after(s.words[at:])) }) {
			return ByWholeTopic
		}
		return NoReach
	case s.Force() == Firm:
		return ByTopic
	case retractingAll.in(s.words):
		return AllRules
	case retractingRule.in(s.words):
		return LastRule
	case retracting.in(s.words), isNumber(s.words[0]): // "0.6 is fine"
		return LastMessage
	}
	return ByTopic
}

// Topic is the words that say what a sentence is about.
type Topic []string

// Topic returns the sentence's topic.
func (s Sentence) Topic() Topic {
	topic := make(Topic, 0, len(s.words))
	for _, word := range s.words {
		switch word {
		case "faster", "fast", "slower", "slow", "slowly", "mps":
			word = "speed"
		case "elevator", "elevators":
			word = "lift"
		}
		if !common.has(word) && word != quoted && (len(word) > 2 || isNumber(word)) {
			topic = append(topic, word)
		}
	}
	if strings.Contains(s.Text, "m/s") {
		topic = append(topic, "speed")
	}
	slices.Sort(topic)
	return slices.Compact(topic)
}

var bearings = lexicon{list: "north, south, east, west, front, rear, upper, ground, dogu, bati, kuzey, guney"}

// Shared counts the words of t that other has too, whatever their endings. The east wing and the
// west wing share none.
func (t Topic) Shared(other Topic) int {
	if bearings.in(t) && bearings.in(other) && !slices.ContainsFunc(t, func(word string) bool { return bearings.has(word) && slices.Contains(other, word) }) {
		return 0
	}
	shared := 0
	for _, word := range t {
		if slices.ContainsFunc(other, func(o string) bool { return sameStem(word, o) }) {
			shared++
		}
	}
	return shared
}

// Covers reports whether t has every word of other.
func (t Topic) Covers(other Topic) bool {
	return !slices.ContainsFunc(other, func(word string) bool {
		return !slices.ContainsFunc(t, func(mine string) bool { return sameStem(word, mine) })
	})
}

// Renumbers reports whether t says what other does, with another figure.
func (t Topic) Renumbers(other Topic) bool {
	mine, myWords := t.figures()
	theirs, theirWords := other.figures()
	return len(theirs) > 0 && mine.Shared(theirs) < len(mine) && myWords.Shared(theirWords) > 0
}

// figures splits a topic, which is sorted, into its numbers and its words.
func (t Topic) figures() (numbers, words Topic) {
	n, _ := slices.BinarySearch(t, ":") // the first byte after the digits
	return t[:n], t[n:]
}

// GivesLimit reports whether the sentence is an order with a figure in it, and so may replace another.
func (s Sentence) GivesLimit() bool {
	return slices.ContainsFunc(s.words, isNumber) && (limiting.in(s.words) || strings.Contains(s.Text, "m/s"))
}

var limiting = lexicon{list: "speed, limit, max, maximum, minimum, at least, at most, than, under, below, above, over, up to, within, exceed"}

func sameStem(a, b string) bool {
	const shortest, longestEnding = 4, 3
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return a == b || !isNumber(a) && same >= shortest && (same == min(len(a), len(b)) || same > shortest && min(len(a), len(b))-same <= longestEnding)
}
