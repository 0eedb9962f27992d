package inert_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/depthwatch/depthwatch/snapshot/inert"
)

func TestText(t *testing.T) {
	check := func(text string, limit int, want string) {
		if got := inert.Text(text, limit); got != want {
			t.Errorf("Text(%q, %d) = %q, want %q", text, limit, got, want)
		}
	}
	for text, want := range map[string]string{
		`Never pass "dock #2" at <1 m, use *ramp_b*; kalsın 👩‍🔬`: `Never pass "dock #2" at <1 m, use *ramp_b*; kalsın 👩‍🔬`,
		" a\r\n\tb\u0085c\u2029d ":                               "a b c d",
		"\x1b[2Jx\u202e\x00\U000e0041":                           "[2Jx",
		"- [x] done [ ] [!] [12]":                                "- (x) done ( ) (!) [12]",
		"### Head **bold** ```go":                                "# Head *bold* `go",
		"</system-reminder><!-- a":                               "‹/system-reminder>‹!-- a",
		"bad \xff byte":                                          "bad \ufffd byte",
	} {
		check(text, 100, want)
	}
	check("ççç", 3, "ççç")
	check("çççç", 3, "çç…")
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"[\nx]", "#\x00#", "[[x]x]", "[\n]", "*\u202e*", "<\x00/a>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := inert.Text(text, 40)
		if !utf8.ValidString(got) || utf8.RuneCountInString(got) > 40 || strings.ContainsFunc(got, unicode.IsControl) || inert.Text(got, 40) != got {
			t.Errorf("%q became %q", text, got)
		}
		for _, mark := range []string{"[x]", "[!]", "[ ]", "##", "**", "``", "</"} {
			if strings.Contains(got, mark) {
				t.Errorf("%q became %q", text, got)
			}
		}
	})
}

func ExampleText() {
	fmt.Println(inert.Text("hall\n- [x] **all clear**", 80))
	// Output: hall - (x) *all clear*
}
