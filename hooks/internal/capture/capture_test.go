package capture_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// FuzzRecorder holds that no conversation, however odd, stops the capture, and that the assistant's
// side of it gives no rule and no decision.
func FuzzRecorder(f *testing.F) {
	f.Add("Never enter:\n- the dock\n\nRules:\n1. no lift\nThe log says: x. Scratch that.", "## Plan\n1. a\nOption 1: b\n```yaml\n```\n- [ ] c\nShall I?", `{"todos":[{"content":"a"}]}`)
	f.Add("ok, “go” <a>b</a> # Asansörü kullanma mı?", "**Task** tasks/a.md\n~~~\n* [x] y\nYes. Never stop.", `{"subject":"a","taskId":"1","status":"completed","plan":"p"}`)
	f.Fuzz(func(t *testing.T, user, assistant, input string) {
		var conv conversation.Record
		now := time.Unix(1e9, 0)
		record := func(hear func(*capture.Recorder)) {
			now = now.Add(time.Second)
			recorder := capture.New(&conv, capture.DefaultOptions(), now)
			hear(recorder)
			recorder.Close()
		}
		record(func(r *capture.Recorder) {
			r.Assistant(assistant)
			r.Assistant(user)
			for tool := range strings.FieldsSeq("TodoWrite TaskCreate TaskUpdate ExitPlanMode TaskUpdate") {
				r.Tool(tool, tool, input, input)
			}
		})
		if memory := conv.Memory; len(memory.Rules)+len(memory.Decisions) > 0 {
			t.Errorf("with no word from the user: %+v", memory)
		}
		record(func(r *capture.Recorder) { r.User(user); r.Assistant(assistant); r.User(assistant) })
		if _, err := json.Marshal(conv); err != nil {
			t.Error(err)
		}
	})
}
