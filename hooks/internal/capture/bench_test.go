package capture_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/hooks/internal/capture"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// writeChat writes a transcript of nothing but prompts and replies, no two alike, and returns its path.
func writeChat(tb testing.TB, turns int) string {
	const (
		id   = `"4bda9737-b94a-4261-82f5-fb4d55d04c16"`
		head = `{"parentUuid":` + id + `,"isSidechain":false,`
		tail = `,"uuid":` + id + `,"timestamp":%q,"userType":"external","cwd":"/home/robot/tour","sessionId":` + id + "}\n"
	)
	prompts := []string{
		"Take the group to stop %d and tell them about it.", "What do you see at waypoint %d?", "Yes, carry on to case %d",
		"The visitors liked exhibit %d. Show them the next one, then wait by the door.", "How far is it to room %d? We are a little late.",
	}
	random, at := rand.New(rand.NewPCG(1, 2)), time.Unix(1e9, 0).UTC()
	var rows bytes.Buffer
	for turn := range turns {
		prompt := fmt.Sprintf(prompts[random.IntN(len(prompts))], turn)
		if turn%1000 == 0 {
			prompt = fmt.Sprintf("Never enter store %d.", turn)
		}
		reply := strings.Repeat(fmt.Sprintf("We are at stop %d. The group is looking at the whale, and the way ahead is free.\n", turn), 11) + "Shall I carry on?"
		at = at.Add(time.Second)
		fmt.Fprintf(&rows, head+`"type":"user","message":{"role":"user","content":%q}`+tail, prompt, at.Format(time.RFC3339))
		fmt.Fprintf(&rows, head+`"message":{"role":"assistant","content":[{"type":"text","text":%q}]},"type":"assistant"`+tail, reply, at.Format(time.RFC3339))
	}
	path := filepath.Join(tb.TempDir(), "chat.jsonl")
	if err := os.WriteFile(path, rows.Bytes(), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func readChat(tb testing.TB, path string) conversation.Memory {
	var conv conversation.Record
	recorder := capture.New(&conv, capture.DefaultOptions(), time.Now())
	if _, err := recorder.Transcript(path, time.Now().Add(time.Hour)); err != nil {
		tb.Fatal(err)
	}
	recorder.Close()
	return conv.Memory
}

// BenchmarkChat reads 50 MB in which every row must be heard.
func BenchmarkChat(b *testing.B) {
	path := writeChat(b, 33_000)
	for b.Loop() {
		readChat(b, path)
	}
}

func TestALongChatIsHeardWholeAndInOrder(t *testing.T) {
	memory := readChat(t, writeChat(t, 9001))
	var rules, said []string
	for _, rule := range memory.Rules {
		rules = append(rules, rule.Text)
	}
	for store := 0; store <= 9000; store += 1000 {
		said = append(said, fmt.Sprintf("Never enter store %d.", store))
	}
	if got, want := strings.Join(rules, " "), strings.Join(said, " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if decisions := memory.Decisions; len(decisions) != 20 || !strings.HasPrefix(decisions[0].Answer, "Yes, carry on to case 8") ||
		memory.Messages[0].Time.Sub(decisions[0].Time) > 5*time.Minute {
		t.Errorf("these are not the last 20 decisions: %v", decisions)
	}
}
