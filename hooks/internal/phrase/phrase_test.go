package phrase_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/hooks/internal/phrase"
)

type example struct {
	message, rule string
	positive      bool
}

func examples(tb testing.TB, name string) []example {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	var all []example
	for line := range strings.Lines(string(data)) {
		if line[0] == '#' {
			continue
		}
		message, rule, found := strings.Cut(strings.ReplaceAll(strings.TrimSpace(line[2:]), `\n`, "\n"), " => ")
		if !found {
			rule = message
		}
		all = append(all, example{message, rule, line[0] == '+'})
	}
	return all
}

func rulesIn(message string) []string {
	var rules []string
	for _, sentence := range phrase.Own(message) {
		if sentence.Force() != phrase.NoRule {
			rules = append(rules, sentence.Text)
		}
	}
	return rules
}

func TestRulesAreKeptWordForWordAndNothingElseIs(t *testing.T) {
	for _, e := range examples(t, "rules.txt") {
		var want []string
		if e.positive {
			want = []string{e.rule}
		}
		if got := rulesIn(e.message); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", e.message, got, want)
		}
	}
}

func TestOnlyPlainAgreementCounts(t *testing.T) {
	agreement := phrase.NewAgreement(capture.DefaultOptions().AgreementWords)
	for _, e := range examples(t, "replies.txt") {
		answer, agrees := agreement.Opening(phrase.Own(e.message))
		if got := agrees && agreement.Answers(answer, "I suggest the ramp. Shall I go with it?"); got != e.positive {
			t.Errorf("%q: agreement is %t", e.message, got)
		}
	}
}

func TestProposal(t *testing.T) {
	for message, want := range map[string]string{
		"Two ways.\n\nI suggest the ramp. Shall I go with it?": "I suggest the ramp. Shall I go with it?",
		"I recommend the ramp. It is wider. Sound good?":       "I recommend the ramp. It is wider. Sound good?",
		"I propose the ramp. What do you think?":               "I propose the ramp.",
		"We could wait here. The hall is full.":                "We could wait here.",
		"Rampayı kullanalım mı?":                               "Rampayı kullanalım mı?",
		"- [ ] Whale\nShall I start with it?":                  "Shall I start with it?",
		"At waypoint 4.":                                       "",
		"Is the door open?":                                    "",
		"Where is the group?":                                  "",
		"```\nShall I?\n```":                                   "",
	} {
		if got := phrase.Proposal(message); got != want {
			t.Errorf("Proposal(%q) = %q, want %q", message, got, want)
		}
	}
}

func FuzzOwn(f *testing.F) {
	for _, e := range examples(f, "rules.txt") {
		f.Add(e.message)
	}
	agreement := phrase.NewAgreement([]string{"ok", "go with", "?"})
	f.Fuzz(func(t *testing.T, message string) {
		sentences := phrase.Own(message)
		agreement.Opening(sentences)
		phrase.Proposal(message)
		for _, sentence := range sentences {
			sentence.Reach()
			sentence.Topic().Renumbers(sentence.Topic())
			if sentence.Force() == phrase.NoRule {
				continue
			}
			for word := range strings.FieldsSeq(sentence.Text) {
				if !strings.Contains(message, word) {
					t.Errorf("%q has no %q", message, word)
				}
			}
		}
	})
}

func BenchmarkForce(b *testing.B) {
	for b.Loop() {
		rulesIn("Take the group to the fossil hall and tell them about the whale. Then wait by the door for me.")
	}
}
