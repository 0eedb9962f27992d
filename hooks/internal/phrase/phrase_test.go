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
	sign          byte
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
		all = append(all, example{message, rule, line[0]})
	}
	return all
}

func rulesIn(message string) []string {
	var rules []string
	for _, sentence := range phrase.Own(message) {
		if sentence.Lasts() {
			rules = append(rules, sentence.Text)
		}
	}
	return rules
}

func TestOnlyAnOrderThatSaysThatItLastsIsARule(t *testing.T) {
	glance := phrase.NewGlance()
	for _, e := range examples(t, "rules.txt") {
		var want []string
		if e.sign == '!' {
			want = []string{e.rule}
		}
		if got := rulesIn(e.message); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", e.message, got, want)
		}
		if want != nil && !glance.Finds(e.message) {
			t.Errorf("a glance misses %q", e.message)
		}
	}
}

func TestAGlancePassesOverAPlainOrder(t *testing.T) {
	const order = "Wait near the door, at the desk in the hall, and do not look around."
	if phrase.NewGlance().Finds(order) {
		t.Errorf("a glance stops at %q", order)
	}
}

func TestInAVeryLongTextOnlyTheEndsAreSurelyTyped(t *testing.T) {
	prose := strings.Repeat("The unit is meant for level floors. ", 30)
	if got := rulesIn(prose + "Never lift it by the mast. " + prose[:360]); len(got) != 1 {
		t.Errorf("a briefing has the rules %q", got)
	}
	got := rulesIn("Never use the lift.\n\n" + prose + "Never lift it by the mast. " + prose + "\n\nAlways dock by six.")
	if want := []string{"Never use the lift.", "Always dock by six."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryLimitGetsRoomBeforeOtherHistory(t *testing.T) {
	for _, e := range examples(t, "rules.txt") {
		if e.sign == '+' && !slices.ContainsFunc(phrase.Own(e.message), func(s phrase.Sentence) bool { return s.Weight() >= phrase.Informs }) {
			t.Errorf("%q is not guessed", e.message)
		}
	}
}

func TestAnEnglishWordIsNotTakenForAnotherLanguages(t *testing.T) {
	for text, want := range map[string]phrase.Weight{
		"Parse the file once and show it to her.": phrase.Plain, "Once kapıyı kapat.": phrase.Limits, "Non usare la rampa.": phrase.Limits,
	} {
		if got := phrase.Parse(text).Weight(); got != want {
			t.Errorf("%q weighs %d, want %d", text, got, want)
		}
	}
}

func TestTheLanguagesAreWrittenAsTheyAreMatched(t *testing.T) {
	data, err := os.ReadFile("languages.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if _, phrases, found := strings.Cut(line, ":"); found && line[0] != '#' {
			for word := range strings.FieldsSeq(strings.NewReplacer(",", " ", "*", " ", "#", " ", "|", " ").Replace(phrases)) {
				if key := phrase.Key(word); key != strings.ReplaceAll(word, ".", " ") {
					t.Errorf("%q is read as %q", word, key)
				}
			}
		}
	}
}

func TestOnlyPlainAgreementCounts(t *testing.T) {
	agreement := phrase.NewAgreement(capture.DefaultOptions().AgreementWords)
	for _, e := range examples(t, "replies.txt") {
		got := agreement.MayAnswer(e.message) && agreement.Agrees(phrase.Own(e.message), "I suggest the ramp. Shall I go with it?")
		if got != (e.sign == '+') {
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
		"I suggest the ramp. Is that OK?":                      "I suggest the ramp. Is that OK?",
		"Rampayı kullanalım mı?":                               "Rampayı kullanalım mı?",
		"- [ ] Whale\nShall I start with it?":                  "Shall I start with it?",
		"Shall I take the ramp or the lift?":                   "",
		"At waypoint 4.":                                       "",
		"Is the door open?":                                    "",
		"Where is the group?":                                  "",
		"```\nShall I?\n```":                                   "",
	} {
		if got, _, _ := phrase.Offer(message); got != want {
			t.Errorf("the proposal in %q is %q, want %q", message, got, want)
		}
	}
}

func TestChoice(t *testing.T) {
	const ways = "**Option A:** ramp\n1. slow\n2. wide\n\n**Option B:** lift\n\nTell me."
	for _, test := range [][3]string{
		{ways, "Let's go with option B", "**Option B:** lift"},
		{ways, "the first one, please", "**Option A:** ramp"},
		{ways, "2", ""},
		{ways, "not B", ""},
		{ways, "B?", ""},
		{ways, "a moment", ""},
		{"1. Greeted them\n2. Counted them\nHow many chairs do you need?", "2", ""},
		{"1. Which floor?\n2. Which room?", "2", ""},
	} {
		_, _, options := phrase.Offer(test[0])
		if got := phrase.Choice(test[1], options); got != test[2] {
			t.Errorf("%q after %q picks %q, want %q", test[1], test[0], got, test[2])
		}
	}
}

func TestPastedBulkIsFoldedAndTypedWordsStay(t *testing.T) {
	log := strings.Repeat("[ERROR] [nav]: no transform\nWaiting for the map\n", 200) + "[ERROR] [nav]: gave up"
	got := phrase.Fold("It fails again:\n" + log + "\n\nDon't restart the node.")
	if !strings.HasPrefix(got, "It fails again:\n[ERROR] [nav]") || !strings.HasSuffix(got, "gave up\n\nDon't restart the node.") || len(got) > 300 {
		t.Errorf("got %q", got)
	}
}

func FuzzOwn(f *testing.F) {
	for _, e := range examples(f, "rules.txt") {
		f.Add(e.message)
	}
	agreement := phrase.NewAgreement([]string{"ok", "go with", "?"})
	f.Fuzz(func(t *testing.T, message string) {
		sentences := phrase.Own(message)
		proposal, _, options := phrase.Offer(message)
		agreement.Agrees(sentences, proposal)
		phrase.Choice("2", options)
		var parts strings.Builder
		for _, part := range phrase.Parts(message) {
			parts.WriteString(part.Text)
		}
		if bare := func(text string) string { return strings.Join(strings.Fields(text), "") }; strings.Trim(bare(parts.String()), `"`) != strings.Trim(bare(message), `"`) {
			t.Errorf("the parts of %q are %q", message, &parts)
		}
		phrase.Fold(strings.Repeat(message, 20))
		for _, sentence := range sentences {
			sentence.Reach()
			sentence.Weight()
			phrase.TopicOf(sentence.Text).Restates(phrase.TopicOf(message))
			if !sentence.Lasts() {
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

func BenchmarkLasts(b *testing.B) {
	for b.Loop() {
		rulesIn("Take the group to the fossil hall and tell them about the whale. Then wait by the door for me.")
	}
}
