// Package excerpt chooses what there is room for of the user's messages.
package excerpt

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// Sizes, in characters.
const (
	// BlockRoom is the most that a block shows.
	BlockRoom = 5000

	lastSize    = 1500 // of the last request
	openingSize = 750  // of a conversation's opening
	messageSize = 400  // of any other message, besides its sentences that have weight
	pasteSize   = 160
	// sentenceSize is in bytes: a longer sentence is cut to its ends.
	sentenceSize = 600
	// A message up to wholeSize is never cut, and one under substance says little by itself.
	wholeSize = 120
	substance = 25

	lineCost  = len(`- 58 min ago: ""`) + 1
	askedCost = len(`, in answer to ""`)
	gapCost   = 2 // on average, for each part
)

// newest is how many messages get room before the weighty sentences have more than their shares.
const newest = 3

// A message is an entry cut into parts, of which some are chosen.
type message struct {
	conversation.Entry
	parts     []part
	size      int // of what was typed
	shown     int // characters that are chosen
	withAsked bool
}

type part struct {
	phrase.Part
	size   int
	weight phrase.Weight
	chosen bool
	hidden bool // a standing rule, which has a line of its own or was unpinned, or a gap
}

// A chooser spends room on messages.
type chooser struct {
	messages []*message // oldest first
	room     int
}

// Choose returns what fits in room characters of a history, oldest first, with a [phrase.Gap] for
// what is left out of a message. Room goes to the last request, then to the opening goal, then to
// sentences that limit or correct, then to the newest. The second result counts the messages that
// found no room. A message that was repeated counts once.
//
// Standing rules are left out, but for those in force that are part of the last request, or
// were said again after a lift that the history may show.
func Choose(history []conversation.Entry, rules []conversation.Rule, room int) (chosen []conversation.Entry, omitted int) {
	c := chooser{messages: read(history, rules), room: room}
	if 2*Size(history) > room { // else all fits, whatever its gaps cost
		c.weigh()
	}
	n := len(c.messages)
	if n == 0 {
		return nil, 0
	}
	c.takeLast(c.messages[n-1])
	c.takeOpenings()
	shared := c.room
	c.takeWeighty(phrase.Forbids, shared/3, messageSize)
	c.takeWeighty(phrase.Limits, c.room-shared/2, messageSize)
	c.takeWeighty(phrase.Corrects, shared/3, messageSize)
	c.takeNewest(c.messages[max(0, n-newest):], 0)
	for _, weight := range []phrase.Weight{phrase.Forbids, phrase.Limits, phrase.Corrects, phrase.Informs} {
		c.takeWeighty(weight, c.room, messageSize)
	}
	c.takeWeighty(phrase.Forbids, c.room, room)
	c.takeWeighty(phrase.Limits, c.room, room)
	c.takeNewest(c.messages, substance)
	c.takeNewest(c.messages, 0)
	for _, m := range slices.Backward(c.messages) {
		c.takeParts(m, m.shown+c.room, isTyped)
	}
	for _, m := range slices.Backward(c.messages) {
		c.takeAsked(m)
		c.takeParts(m, m.shown+pasteSize, isAny)
	}
	return c.entries()
}

// Limits returns, of the sentences in a history that forbid, limit or lift a limit, what fits in room characters.
func Limits(history []conversation.Entry, room int) (chosen []conversation.Entry) {
	c := chooser{messages: read(history, nil), room: room}
	c.weigh()
	for _, m := range c.messages {
		for i, p := range m.parts {
			if p.Said.Reach() >= phrase.AnyTopic {
				m.parts[i].weight = phrase.Forbids
			}
		}
	}
	c.takeWeighty(phrase.Forbids, room, room)
	c.takeWeighty(phrase.Limits, room, room)
	chosen, _ = c.entries()
	return chosen
}

// Size returns about how many characters a history takes in a block.
func Size(history []conversation.Entry) int {
	size := 0
	for _, entry := range history {
		size += lineCost + utf8.RuneCountInString(entry.Text) + utf8.RuneCountInString(entry.Asked)
	}
	return size
}

func read(history []conversation.Entry, rules []conversation.Rule) []*message {
	type key struct{ text, asked string }
	seen := make(map[key]bool, len(history))
	var messages []*message
	for i, entry := range slices.Backward(history) {
		k := key{text: entry.Text}
		if utf8.RuneCountInString(entry.Text) < substance {
			k.asked = entry.Asked
		}
		if !seen[k] {
			seen[k] = true
			messages = append(messages, newMessage(entry, i == len(history)-1, rules))
		}
	}
	slices.Reverse(messages)
	return messages
}

func newMessage(entry conversation.Entry, isLast bool, inForce []conversation.Rule) *message {
	m := &message{Entry: entry}
	for _, p := range phrase.Parts(entry.Text) {
		next := part{Part: p, hidden: p.Text == phrase.Gap || !p.IsPasted() && isLeftOut(p.Said, entry, isLast, inForce)}
		switch {
		case p.IsPasted() && !isLast:
			next.Text = phrase.Ends(p.Text, pasteSize)
		case !isLast || len(p.Text) > lastSize:
			next.Text = phrase.Ends(p.Text, sentenceSize)
		}
		if next.size = utf8.RuneCountInString(next.Text); !p.IsPasted() {
			m.size += next.size
		}
		m.parts = append(m.parts, next)
	}
	return m
}

// isLeftOut reports whether a sentence is a standing rule that the history need not show, or was one until it was unpinned.
func isLeftOut(sentence phrase.Sentence, entry conversation.Entry, isLast bool, inForce []conversation.Rule) bool {
	if !sentence.Lasts() {
		return false
	}
	i := slices.IndexFunc(inForce, func(rule conversation.Rule) bool { return rule.Text == sentence.Text })
	if i < 0 {
		return !phrase.IsCut(entry.Text) // what was cut may have kept it from being a rule
	}
	renews := inForce[i].Renewed && inForce[i].Time.Sub(entry.Time).Abs() < time.Microsecond
	return !renews && (!isLast || sentence.Text == entry.Text)
}

func (c *chooser) weigh() {
	for _, m := range c.messages {
		for i, p := range m.parts {
			if p.IsPasted() {
				continue
			}
			if m.parts[i].weight = p.Said.Weight(); m.WasRule {
				m.parts[i].weight = max(m.parts[i].weight, phrase.Limits)
			}
		}
	}
}

func isTyped(p part) bool { return !p.IsPasted() }
func isAny(part) bool     { return true }

// take chooses a part if there is room, and reports whether it did.
func (c *chooser) take(m *message, i int) bool {
	p := &m.parts[i]
	cost := p.size + 1 + gapCost
	if m.shown == 0 {
		cost += lineCost
	}
	if p.chosen || p.hidden || cost > c.room {
		return false
	}
	p.chosen, m.shown, c.room = true, m.shown+p.size, c.room-cost
	return true
}

// takeParts chooses a message's wanted parts until it shows size characters: its first and last,
// then the weightiest, in order.
func (c *chooser) takeParts(m *message, size int, wanted func(part) bool) {
	var order []int
	for i, p := range m.parts {
		if wanted(p) && !p.chosen && !p.hidden {
			order = append(order, i)
		}
	}
	if n := len(order); n > 2 {
		middle := order[1 : n-1]
		slices.SortStableFunc(middle, func(a, b int) int { return min(int(m.parts[b].weight), 1) - min(int(m.parts[a].weight), 1) })
		order = slices.Concat(order[:1], order[n-1:], middle)
	}
	for _, i := range order {
		if m.shown == 0 || m.shown+m.parts[i].size <= size {
			c.take(m, i)
		}
	}
	if m.size < substance {
		c.takeAsked(m)
	}
}

func (c *chooser) takeAsked(m *message) {
	if cost := askedCost + utf8.RuneCountInString(m.Asked); m.Asked != "" && m.shown > 0 && !m.withAsked && cost <= c.room {
		m.withAsked, c.room = true, c.room-cost
	}
}

func (c *chooser) takeLast(m *message) {
	if m.size > 0 {
		c.takeParts(m, lastSize, isTyped)
	}
	c.takeParts(m, lastSize, isAny)
	c.takeAsked(m)
}

// takeOpenings chooses how this conversation and the one before it began. A greeting is no goal, so
// an opening runs on until something was said.
func (c *chooser) takeOpenings() {
	const conversations, longest, enough = 2, 3, 2 * substance
	end := len(c.messages)
	for range conversations {
		start := end
		for start > 0 && c.messages[start-1].Resumed == c.messages[end-1].Resumed {
			start--
		}
		said := 0
		for _, m := range c.messages[start:min(end, start+longest)] {
			if said < enough && m.size > 0 {
				c.takeParts(m, openingSize, isTyped)
				said += m.size
			}
		}
		end = start
	}
}

// takeWeighty spends up to share characters on sentences of one weight, in messages that show less than
// each. It works from both ends, two of the newest to one of the oldest, as the first instructions and the latest matter most.
func (c *chooser) takeWeighty(weight phrase.Weight, share, each int) {
	type place struct {
		*message
		i int
	}
	var places []place
	for _, m := range c.messages {
		for i, p := range m.parts {
			if p.weight == weight && !p.chosen && !p.hidden {
				places = append(places, place{m, i})
			}
		}
	}
	floor := c.room - share
	for turn := 0; len(places) > 0 && c.room > floor; turn++ {
		next := places[len(places)-1]
		if turn%3 == 1 {
			next, places = places[0], places[1:]
		} else {
			places = places[:len(places)-1]
		}
		if next.shown < each && c.take(next.message, next.i) && next.size <= wholeSize {
			c.takeParts(next.message, wholeSize, isTyped)
		}
	}
}

// takeNewest chooses, newest first, the messages in which more than least characters were typed.
func (c *chooser) takeNewest(messages []*message, least int) {
	for _, m := range slices.Backward(messages) {
		if m.size > least {
			c.takeParts(m, messageSize, isTyped)
		}
	}
}

func (c *chooser) entries() (chosen []conversation.Entry, omitted int) {
	for _, m := range c.messages {
		if m.shown > 0 {
			chosen = append(chosen, m.entry())
		} else if slices.ContainsFunc(m.parts, func(p part) bool { return !p.hidden }) {
			omitted++
		}
	}
	return chosen, omitted
}

// entry returns the chosen parts, each on its line as it was written. A rule at either end leaves no gap.
func (m *message) entry() conversation.Entry {
	parts := m.parts
	for isRule := func(p part) bool { return p.hidden && p.Text != phrase.Gap }; isRule(parts[0]) || isRule(parts[len(parts)-1]); {
		if isRule(parts[0]) {
			parts = parts[1:]
		} else {
			parts = parts[:len(parts)-1]
		}
	}
	var text strings.Builder
	for i, p := range parts {
		follows := i > 0 && parts[i-1].chosen
		switch {
		case !p.chosen && (i == 0 || follows):
			text.WriteString("\n" + phrase.Gap)
		case p.chosen && follows:
			text.WriteString(p.Space + p.Text)
		case p.chosen:
			text.WriteString("\n" + p.Text)
		}
	}
	entry := m.Entry
	if entry.Text = text.String()[1:]; !m.withAsked {
		entry.Asked = ""
	}
	return entry
}
