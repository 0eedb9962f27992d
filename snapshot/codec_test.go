package snapshot

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/snapshot/redact"
)

func FuzzParseRef(f *testing.F) {
	for _, seed := range []string{"7.compaction.20270102T104107Z-5f3a9c01.-", "1.unpin.u-1.r-2", "1.pin.../../x.-", "01.pin.a.b", "1.pin.a.b/c", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r, ok := parseRef(text); ok && (r.String() != text || filepath.Base(text) != text) {
			t.Errorf("%q was read as %q", text, r)
		}
	})
}

func FuzzEncodeRedactsEveryString(f *testing.F) {
	for _, seed := range []string{"", `\`, `"\\"`, "a\npassword=hunter2\n", "redis://u:pw@host \u2028 🤖"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = string([]rune(text)) // as JSON holds it
		data, err := encode([]string{text, "after"})
		var got []string
		if err != nil || json.Unmarshal(data, &got) != nil || got[0] != redact.String(text) || got[1] != "after" {
			t.Errorf("%q became %s (%v)", text, data, err)
		}
	})
}

func TestDataIsRedactedByFieldName(t *testing.T) {
	got := string(redactData(json.RawMessage(`{"wifi": {"password": "hunter2"}, "list": ["password", "stop"], "token": "red"}`)))
	if strings.Contains(got, "hunter2") || !strings.Contains(got, `"stop"`) || !strings.Contains(got, `"red"`) || !json.Valid([]byte(got)) {
		t.Errorf("got %s", got)
	}
}
