package export

import (
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

var ramp = conversation.Decision{Proposal: "The ramp?", Answer: "Yes.", Time: time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC)}

func rampLines(margin string) string {
	lines := []string{"- id: " + decisionID(ramp), "  time: 2027-01-02T10:00:00Z", `  proposal: "The ramp?"`, `  answer: "Yes."`}
	return margin + strings.Join(lines, "\n"+margin) + "\n"
}

// layouts are a person's files, and what one more decision makes of them.
var layouts = [][2]string{
	{"", "decisions:\n" + rampLines("  ")},
	{"# mine", "# mine\ndecisions:\n" + rampLines("  ")},
	{"---\n", "---\ndecisions:\n" + rampLines("  ")},
	{"[]\n", "\n" + rampLines("")},
	{"- a   # why\n- {b: 1}", "- a   # why\n- {b: 1}\n" + rampLines("")},
	{"owner: me\n", "owner: me\ndecisions:\n" + rampLines("  ")},
	{"decisions:\nz: 1\n", "decisions:\n" + rampLines("  ") + "z: 1\n"},
	{"decisions: [] # none\n", "decisions:  # none\n" + rampLines("  ")},
	{"decisions:\n    - |\n      text\n\n# next\nz: 1\n", "decisions:\n    - |\n      text\n" + rampLines("    ") + "\n# next\nz: 1\n"},
	{"\ufeffdecisions:\r\n- a\r\n", "\ufeffdecisions:\r\n- a\r\n" + strings.ReplaceAll(rampLines(""), "\n", "\r\n")},
	{"\ufeff- a\n", "\ufeff- a\n" + rampLines("")},
}

func TestADecisionJoinsThePersonsListOnce(t *testing.T) {
	for _, layout := range layouts {
		text := []byte(layout[0])
		for range 2 {
			got, err := addDecisions(text, []conversation.Decision{ramp, ramp})
			if string(got) != layout[1] || err != nil {
				t.Errorf("%q became %q (%v)\nwant %q", text, got, err, layout[1])
			}
			text = got
		}
	}
}

func TestOtherShapesAreRefused(t *testing.T) {
	for _, text := range []string{"a: [", "just words", "decisions: [a, b]", "decisions:\n  a: 1\n", "decisions: none", "- a\n---\n- b\n", "{a: 1}"} {
		if got, err := addDecisions([]byte(text), []conversation.Decision{ramp}); err == nil {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func FuzzDecisions(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout[0], "Shall I go: \"left\"\n- id: x # çağ \u2028\x1b 🤖")
	}
	f.Fuzz(func(t *testing.T, text, proposal string) {
		decisions := []conversation.Decision{{Proposal: strings.ToValidUTF8(proposal, ""), Answer: "no"}}
		if longer, err := addDecisions([]byte(text), decisions); err == nil && !strings.Contains(string(longer), decisionID(decisions[0])) {
			t.Errorf("%q became %q", text, longer)
		}
		fresh, err := addDecisions(nil, decisions)
		var file struct{ Decisions []struct{ Proposal string } }
		if err != nil || yaml.Unmarshal(fresh, &file) != nil || file.Decisions[0].Proposal != decisions[0].Proposal {
			t.Errorf("%q was written as %s (%v)", proposal, fresh, err)
		}
	})
}
