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

	lastSize      = 1500 // of the last request
	openingSize   = 750  // of a conversation's opening
	messageSize   = 400  // of any other message, besides its sentences that have weight
	pasteSize     = 160
	lastPasteSize = 750 // of what was pasted into the last request
	// sentenceSize is in bytes: a longer sentence is cut to its ends.
	sentenceSize = 600
	// A message up to wholeSize is never cut, and one under substance says little by itself.
	wholeSize = 120
	substance = 25

	lineCost  = len(`- 58 min ago: ""`) + 1
	askedCost = len(`, in answer to ""`)
	gapCost   = 2 // on average, for each part
)

// newest is how many messages get room whatever they weigh.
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
	head   int // the index of the lead-in that it is listed under, or else its own
	chosen bool
	hidden bool // a standing rule, which has a line of its own or was unpinned, or a gap
	amid   bool // it stands between two pastes, and is more often part of them than typed
}

// A chooser spends room on messages.
type chooser struct {
	messages []*message // oldest first
	room     int
}

// Choose returns what fits in room characters of a history, oldest first, with a [phrase.Gap] for
// what is left out of a message. Room goes to the last request, then to the opening goal, then to
// sentences that limit or correct, then to each message's first, then to the newest. The second result
// counts the messages that found no room. A message that was repeated counts once.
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
	c.takeWorthiest(phrase.Forbids, c.room/3)
	c.takeNewest(c.messages[max(0, n-newest):], 0)
	c.takeWorthiest(phrase.Opens, c.room)
	c.takeNewest(c.messages, substance)
	c.takeNewest(c.messages, 0)
	for _, m := range slices.Backward(c.messages) {
		c.takeParts(m, m.shown+c.room, isTyped)
	}
	for _, m := range slices.Backward(c.messages) {
		c.takeAsked(m)
		c.takeParts(m, m.shown+pasteSize, isPasted)
	}
	if !slices.ContainsFunc(c.messages, (*message).isOmitted) { // then there is room for what may be a log's
		for _, m := range slices.Backward(c.messages) {
			c.takeParts(m, messageSize, isAny)
		}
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
	c.takeWorthiest(phrase.Limits, room)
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
	parts, lastPaste := phrase.Parts(entry.Text), 0
	for i, p := range parts {
		if isPaste(p) {
			lastPaste = i
		}
	}
	firstPaste := slices.IndexFunc(parts, isPaste)
	for i, p := range parts {
		next := part{Part: p, hidden: p.Text == phrase.Gap || !p.IsPasted() && isLeftOut(p.Said, entry, isLast, inForce), amid: firstPaste < i && i < lastPaste}
		switch {
		case p.IsPasted() && !isLast:
			next.Text = phrase.Ends(p.Text, pasteSize)
		case !isLast || len(p.Text) > lastSize:
			next.Text = phrase.Ends(p.Text, sentenceSize)
		}
		if next.head = i; i > 0 && p.IsItem() && !p.IsPasted() {
			if head := m.parts[i-1].head; m.parts[head].LeadsIn() && !m.parts[head].hidden {
				next.head = head
			}
		}
		if next.size = utf8.RuneCountInString(next.Text); isTyped(next) {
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

func isPaste(p phrase.Part) bool { return p.IsPasted() && p.Text != phrase.Gap }
func isTyped(p part) bool        { return !p.IsPasted() && !p.amid }
func isPasted(p part) bool       { return p.IsPasted() }
func isAny(part) bool            { return true }

// take chooses a part if there is room, and reports whether it did. An item of a list needs its lead-in, which may forbid it.
func (c *chooser) take(m *message, i int) bool {
	p := &m.parts[i]
	if p.head < i && !m.parts[p.head].chosen && !c.take(m, p.head) {
		return false
	}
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
// then the others in order.
func (c *chooser) takeParts(m *message, size int, wanted func(part) bool) {
	var order []int
	for i, p := range m.parts {
		if wanted(p) && !p.chosen && !p.hidden {
			order = append(order, i)
		}
	}
	if n := len(order); n > 2 {
		order = slices.Concat(order[:1], order[n-1:], order[1:n-1])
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
	c.takeParts(m, min(m.shown+lastPasteSize, lastSize), isAny)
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
		} else if m.isOmitted() {
			omitted++
		}
	}
	return chosen, omitted
}

func (m *message) isOmitted() bool {
	return m.shown == 0 && slices.ContainsFunc(m.parts, func(p part) bool { return !p.hidden })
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
