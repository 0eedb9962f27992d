package codec

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/snapshot/redact"
)

func FuzzEncodeRedactsEveryString(f *testing.F) {
	for _, seed := range []string{"", `\`, `"\\"`, "a\npassword=hunter2\n", "redis://u:pw@host \u2028 🤖"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = string([]rune(text)) // as JSON holds it
		data, err := Encode([]string{text, "after"})
		var got []string
		if err != nil || json.Unmarshal(data, &got) != nil || got[0] != redact.String(text) || got[1] != "after" {
			t.Errorf("%q became %s (%v)", text, data, err)
		}
	})
}

func TestDataIsRedactedByFieldName(t *testing.T) {
	got := string(RedactData(json.RawMessage(`{"wifi": {"password": "hunter2"}, "list": ["password", "stop"], "token": "red"}`)))
	if strings.Contains(got, "hunter2") || !strings.Contains(got, `"stop"`) || !strings.Contains(got, `"red"`) || !json.Valid([]byte(got)) {
		t.Errorf("got %s", got)
	}
}
