package transcript

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// log writes down what it is told.
type log []string

func (l *log) Said(m Message)                         { *l = append(*l, fmt.Sprint(m.ByUser, " ", m.Text)) }
func (l *log) PassesOver(string) bool                 { return false }
func (l *log) Follows(tool string) bool               { return tool == "TodoWrite" }
func (l *log) Called(id, tool, input string, _ Place) { *l = append(*l, id+" "+tool+" "+input) }
func (l *log) Awaits() bool                           { return true }
func (l *log) Returned(id string, r Result)           { *l = append(*l, id+" "+r.Text+" "+r.Data) }
func (l *log) Compacted(b Boundary) {
	*l = append(*l, fmt.Sprint(b.Trigger, b.TokensBefore, b.Time.Year()))
}

var rows = []string{
	`{"type": "user", "message": {"role": "user", "content": "a \"b\" \\"}}` + "\r",
	`{"message":{"content":[{"text":"x","type":"text"},{"type":"tool_use","id":"1","name":"TodoWrite","input":{"type":"}"}}]},"type":"assistant"}`,
	`{"type":"assistant","message":{"content":[{"type":"thinking","thinking":"no"},{"type":"tool_use","name":"Bash"}]}}`,
	`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":[{"type":"text","text":"r"}]}]},"toolUseResult":{"a":1}}`,
	`{"attachment":{"prompt":[{"type":"text","text":"mid"}],"type":"queued_command"},"type":"attachment"}`,
	`{"type":"system","subtype":"compact_boundary","compactMetadata":{"trigger":"auto","preTokens":9},"timestamp":"2027-01-02T06:45:53.974Z"}`,
	`{"message":{"role":"user","content":"copy"},"type":"api-request-blob"}`,
	`{"type":"user","message":{"content":"` + strings.Repeat(" ", 2*chunk) + `long"}}`,
	`{"type":"user","message":{"content":"unended"}}`,
}

func TestRowsAreReadWhateverTheirOrderAndSpacing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	text := strings.Join(rows, "\n")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	want := log{
		`true a "b" \`, `1 TodoWrite {"type":"}"}`, "false x", `1 r {"a":1}`, "true mid", "auto9 2027",
		"true " + strings.Repeat(" ", 2*chunk) + "long", "true unended",
	}
	for _, offset := range []int64{0, 1 << 30} { // a file that has shrunk is another
		var got log
		position, err := Read(path, offset, time.Now().Add(time.Hour), &got)
		if err != nil || position.Offset != int64(len(text)) || !slices.Equal(got, want) {
			t.Errorf("from %d: got %.60q up to %d (%v)", offset, got, position.Offset, err)
		}
	}
}

func TestAFlagAtARowsEndIsReadEachTime(t *testing.T) {
	var got log
	r := row{listener: &got}
	for i, end := range []string{`"cwd":"/"`, `"cwd":"/"`, `"cwd":"/","isMeta":true`, `"cwd":"/","isMeta":true`, `"cwd":"/"`} {
		if r.parse(fmt.Sprintf(`{"type":"user","message":{"content":"%d"},"timestamp":"",%s}`, i, end), false) {
			r.tell(0)
		}
	}
	if want := (log{"true 0", "true 1", "true 4"}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRow(f *testing.F) {
	for _, line := range rows[:7] {
		f.Add(line)
	}
	f.Add(`"a\nb\t\"c\"\r\\"`)
	f.Add(`"a\n\/b"`)
	f.Fuzz(func(t *testing.T, line string) {
		if r := (row{listener: new(log)}); r.parse(line, len(line)%2 == 0) {
			r.tell(0)
		}
		var want string
		if utf8.ValidString(line) && !strings.Contains(line, `\u`) && json.Unmarshal([]byte(line), &want) == nil && unquote(strings.TrimSpace(line)) != want {
			t.Errorf("%s is not decoded as %q", line, want)
		}
		if s := (scanner{json: line}); json.Valid([]byte(line)) && strings.TrimSpace(s.value()) != strings.TrimSpace(line) {
			t.Errorf("%q is not scanned as one value", line)
		}
	})
}
