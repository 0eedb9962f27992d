package excerpt

import (
	"cmp"
	"slices"

	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
)

// weigh gives each sentence its weight where it stands. A log's "not found" or "must be set" limits nothing,
// and of a long brief that may be pasted, only the bans go before other messages.
func (c *chooser) weigh() {
	for _, m := range c.messages {
		for i, p := range m.parts {
			weight := phrase.Plain
			if !p.IsPasted() {
				weight = p.Said.Weight()
			}
			switch {
			case m.WasRule, p.head < i && m.parts[p.head].weight == phrase.Forbids:
				weight = max(weight, phrase.Limits)
			case p.IsPasted() && len(m.parts) == 1 && p.size <= wholeSize: // such as a bare address
				weight = phrase.Informs
			case p.Said.Voice != phrase.Typed && (p.amid || m.size > openingSize) && weight < phrase.Forbids, p.amid && weight < phrase.Limits:
				weight = phrase.Plain
			case p.amid && p.Said.Voice != phrase.Typed, p.Said.Voice == phrase.Quoted:
				weight = min(weight, phrase.Informs)
			}
			if i == 0 && !p.IsPasted() && p.size > substance {
				weight = max(weight, phrase.Opens)
			}
			m.parts[i].weight = weight
		}
	}
}

// takeWorthiest spends up to share characters on the sentences of at least some weight, by their worth.
// Of one that was said again, only the last counts, and of equals the newest goes first.
func (c *chooser) takeWorthiest(least phrase.Weight, share int) {
	type candidate struct {
		*message
		i     int
		worth float64
	}
	var candidates []candidate
	seen := make(map[string]bool)
	for _, m := range slices.Backward(c.messages) {
		for i, p := range m.parts {
			if p.weight >= least && !p.hidden && !seen[p.Text] {
				seen[p.Text] = true
				candidates = append(candidates, candidate{m, i, m.worth(i)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.worth, a.worth) })
	floor := c.room - share
	for _, next := range candidates {
		if c.room > floor && c.take(next.message, next.i) && next.size <= wholeSize {
			c.takeParts(next.message, wholeSize, isTyped)
		}
	}
}

// worth is what a sentence gives for the room that it takes. A message's first most often has its gist.
func (m *message) worth(i int) float64 {
	const overhead = 100 // characters, so that a scrap does not win by being short
	values := [...]float64{phrase.Opens: 1.5, phrase.Informs: 1.8, phrase.Corrects: 5, phrase.Limits: 5, phrase.Forbids: 10}
	worth := values[m.parts[i].weight] / float64(m.parts[i].size+overhead)
	if i == 0 {
		worth *= 1.5
	}
	return worth
}
