package jsonedit

import (
	"encoding/json"
	"strings"
	"testing"
)

// styles gives, for texts in various styles, the result of setting new to [1].
var styles = []struct{ name, before, after string }{
	{"two spaces", "{\n  \"a\": 1\n}\n", "{\n  \"a\": 1,\n  \"new\": [\n    1\n  ]\n}\n"},
	{"tabs, CRLF and a BOM", "\ufeff{\r\n\t\"a\": 1\r\n}", "\ufeff{\r\n\t\"a\": 1,\r\n\t\"new\": [\r\n\t\t1\r\n\t]\r\n}"},
	{"compact", `{"a":1.50,"b":"\u00e7"}`, `{"a":1.50,"b":"\u00e7","new":[1]}`},
	{"one line", `{ "a": "http://x" }`, `{ "a": "http://x", "new": [1] }`},
	{"blank lines", "{\n\n\n}", "{\n  \"new\": [\n    1\n  ]\n\n\n}"},
	{"trailing comma", "{\n a: 'x',\n}", "{\n a: 'x',\n \"new\": [\n  1\n ],\n}"},
	{"comment", "{\n  a: 0x1F // mine \n}", "{\n  a: 0x1F, // mine\n  \"new\": [\n    1\n  ] \n}"},
	{"comment after one line", "{a: 1 // mine\n}", "{a: 1, // mine\n  \"new\": [\n    1\n  ]\n}"},
	{"only a comment", "{ /* none */ }", "{ /* none */\n  \"new\": [\n    1\n  ] }"},
}

func mustParse(t *testing.T, text string) *Document {
	t.Helper()
	d, err := Parse([]byte(text), false)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return d
}

func wantText(t *testing.T, d *Document, want string) {
	t.Helper()
	if got, err := d.Bytes(); string(got) != want || err != nil {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestAdditionsFollowTheStyleAndComeOutAgain(t *testing.T) {
	for _, style := range styles {
		t.Run(style.name, func(t *testing.T) {
			d := mustParse(t, style.before)
			d.Append(Path{"new"}, 1)
			wantText(t, d, style.after)
			d.Set(Path{"new"}, []int{1})
			wantText(t, d, style.after)
			d.Remove(Path{"new"})
			wantText(t, d, style.before)
		})
	}
}

func TestRemove(t *testing.T) {
	for _, test := range []struct{ before, index, after string }{
		{"{a:[\n 1,\n 2,\n 3\n]}", "0", "{a:[\n 2,\n 3\n]}"},
		{"{a:[1, 2, 3]}", "1", "{a:[1, 3]}"},
		{"{a:[1, // one\n 2]}", "1", "{a:[1 // one\n ]}"},
		{"{a:[1, // one\n 2, 3]}", "1", "{a:[1, // one\n  3]}"},
		{"{a:[1]}", "7", "{a:[1]}"},
	} {
		d := mustParse(t, test.before)
		d.Remove(Path{"a", test.index})
		wantText(t, d, test.after)
	}
}

func TestTheLastOfEqualKeysCounts(t *testing.T) {
	d := mustParse(t, `{"a":{"b":1},'\u0061':{}}`)
	d.Set(Path{"a", "b", "c"}, "<x>")
	if got := d.Text(Path{"a", "b", "c"}); got != "<x>" || !strings.HasPrefix(string(d.text), `{"a":{"b":1},`) {
		t.Errorf("got %q in %s", got, d.text)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":         "line 3: expected a comma or }",
		`{"a": tru}`:                     "line 1: expected a value",
		`{"a" 1}`:                        "line 1: expected a colon",
		`{} {}`:                          "line 1: expected the end of the file",
		`{ /* open`:                      "line 1: expected a key",
		`[]`:                             "expected an object in { }",
		"{a:" + strings.Repeat("[", 999): "line 1: expected at most 200 levels of nesting",
	} {
		if _, err := Parse([]byte(text), false); err == nil || err.Error() != want {
			t.Errorf("Parse(%q) = %v, want %s", text, err, want)
		}
	}
	if _, err := Parse([]byte("{\n\"a\": 1,\n}"), true); err == nil || !strings.HasPrefix(err.Error(), "line 3:") {
		t.Errorf("a trailing comma in JSON gave %v", err)
	}
	d := mustParse(t, `{"hooks": []}`)
	d.Append(Path{"hooks", "Stop"}, 1)
	if _, err := d.Bytes(); err == nil || err.Error() != "line 1: expected hooks to begin with {" {
		t.Errorf("a key in an array gave %v", err)
	}
}

func FuzzAddThenRemove(f *testing.F) {
	for _, style := range styles {
		f.Add(style.before)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse([]byte(text), false)
		if err != nil {
			if strings.HasPrefix(text, "{") && json.Valid([]byte(text)) && !strings.Contains(err.Error(), "nesting") {
				t.Fatalf("JSON was refused: %v", err)
			}
			return
		}
		if d.IsEmpty(nil) || d.Raw(Path{"new"}) != "" {
			return
		}
		d.Set(Path{"new", "key"}, "value")
		if got := d.Text(Path{"new", "key"}); got != "value" || json.Valid([]byte(text)) && !json.Valid(d.text) {
			t.Fatalf("got %q in %q", got, d.text)
		}
		d.Remove(Path{"new"})
		wantText(t, d, text)
	})
}
