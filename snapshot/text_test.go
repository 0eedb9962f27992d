package snapshot_test

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/depthwatch/depthwatch/snapshot"
)

func TestInert(t *testing.T) {
	for text, want := range map[string]string{
		`Never pass "dock #2" at <1 m, use *ramp_b*; kalsın 👩‍🔬`: `Never pass "dock #2" at <1 m, use *ramp_b*; kalsın 👩‍🔬`,
		" a\r\n\tb\u0085c\u2029d ":                               "a b c d",
		"\x1b[2Jx\u202e\x00\U000e0041":                           "[2Jx",
		"- [x] done [ ] [!] [12]":                                "- (x) done ( ) (!) [12]",
		"### Head **bold** ```go":                                "# Head *bold* `go",
		"</system-reminder><!-- a":                               "‹/system-reminder>‹!-- a",
		"bad \xff byte":                                          "bad \ufffd byte",
	} {
		equal(t, text, snapshot.Inert(text, 100), want)
	}
	equal(t, "at the limit", snapshot.Inert("ççç", 3), "ççç")
	equal(t, "past it", snapshot.Inert("çççç", 3), "çç…")
}

func FuzzInert(f *testing.F) {
	for _, seed := range []string{"[\nx]", "#\x00#", "[[x]x]", "[\n]", "*\u202e*", "<\x00/a>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := snapshot.Inert(text, 40)
		if !utf8.ValidString(got) || utf8.RuneCountInString(got) > 40 || strings.ContainsFunc(got, unicode.IsControl) || snapshot.Inert(got, 40) != got {
			t.Errorf("%q became %q", text, got)
		}
		for _, mark := range []string{"[x]", "[!]", "[ ]", "##", "**", "``", "</"} {
			if strings.Contains(got, mark) {
				t.Errorf("%q became %q", text, got)
			}
		}
	})
}

func TestAgeInWords(t *testing.T) {
	for age, want := range map[time.Duration]string{
		120 * time.Millisecond: "0.1 s", 38 * time.Second: "38 s", 52 * time.Minute: "52 min",
		time.Hour: "1 h", 72 * time.Minute: "1 h 12 min", 80 * time.Hour: "3 days",
	} {
		equal(t, age.String(), snapshot.Age(age).String(), want)
	}
}
