package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// A host sends one conversation's events to the real hook command.
type host struct {
	*testenv.User
	t                   *testing.T
	session, transcript string
}

func newHost(t *testing.T) *host {
	return &host{User: hookUser(t), t: t, session: "a", transcript: filepath.Join(t.TempDir(), "a.jsonl")}
}

// start starts a hook. With noRoom it can write no byte to any file, as on a full disk.
func (h *host) start(name, fields string, noRoom bool) (command *exec.Cmd, stdout, stderr *bytes.Buffer) {
	command, stdout, stderr = h.Command("hook"), new(bytes.Buffer), new(bytes.Buffer)
	if noRoom {
		command.Path, command.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 0; exec "$0" hook`, command.Path}
	}
	event := fmt.Sprintf(`{"session_id":%q,"cwd":%q,"transcript_path":%q,"hook_event_name":%q,%s}`, h.session, h.Home, h.transcript, name, fields)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(event), stdout, stderr
	if err := command.Start(); err != nil {
		h.t.Fatal(err)
	}
	return command, stdout, stderr
}

func (h *host) send(name, fields string, noRoom bool) string {
	command, stdout, stderr := h.start(name, fields, noRoom)
	if err := command.Wait(); err != nil {
		h.t.Fatalf("%s: %v\n%s", name, err, stderr)
	}
	return stdout.String()
}

func (h *host) write(row string) {
	file, err := os.OpenFile(h.transcript, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		h.t.Fatal(err)
	}
	defer file.Close()
	fmt.Fprintf(file, "{%s,\"timestamp\":%q}\n", row, time.Now().UTC().Format(time.RFC3339Nano))
}

const compactionRow = `"type":"system","subtype":"compact_boundary","compactMetadata":{"trigger":"auto"}`

func TestKilledHooksLoseNoRuleSnapshotOrBlock(t *testing.T) {
	h, random := newHost(t), rand.New(rand.NewPCG(13, 200))
	h.Env = append(h.Env, "DEPTHWATCH_WINDOW=1000")
	kills, life := 0, 10*time.Millisecond
	// try kills a hook at a random moment. That follows how long hooks take, so about half are hit.
	try := func(name, fields string) (stdout string, acknowledged bool) {
		command, out, stderr := h.start(name, fields, false)
		killer := time.AfterFunc(time.Duration(float64(life)*(0.3+random.Float64())), func() { _ = command.Process.Kill() })
		defer killer.Stop()
		if err := command.Wait(); err == nil {
			life = life * 9 / 10
		} else if command.ProcessState.Exited() {
			t.Fatalf("%s: %v\n%s", name, err, stderr)
		} else {
			life, kills = life*11/10, kills+1
		}
		if stderr.Len() > 0 {
			t.Errorf("%s: %s", name, stderr)
		}
		return out.String(), command.ProcessState.Success()
	}
	snapshots := func() int {
		paths, _ := filepath.Glob(filepath.Join(h.StateDir, "entities", "*", "records", "*.compaction.*")) // a good pattern
		return len(paths)
	}
	var rules []string
	rounds := 0
	for ; kills < 200; rounds++ {
		rule := fmt.Sprintf("Never enter room r%d.", rounds)
		if _, acknowledged := try("UserPromptSubmit", `"prompt":"`+rule+`"`); acknowledged {
			rules = append(rules, rule)
		}
		before := snapshots()
		if _, acknowledged := try("PreCompact", `"trigger":"auto"`); acknowledged && snapshots() != before+1 {
			t.Errorf("round %d: no snapshot", rounds)
		}
		told, _ := try("SessionStart", `"source":"compact"`)
		h.write(compactionRow)
		if told += h.send("PostToolUse", `"tool_name":"Bash"`, false); !strings.Contains(told, "## Recovery Check") {
			t.Errorf("round %d: no block in %q", rounds, told)
		}
	}
	t.Logf("%d kills in %d rounds; %d rules were acknowledged", kills, rounds, len(rules))
	if listed := h.Try("", "snapshot", "list", "--json"); listed.Stderr != "" || len(gjson.Parse(listed.Stdout).Array()) != snapshots() {
		t.Errorf("not all of %d snapshots can be read: %s", snapshots(), listed.Stderr)
	}
	mentions(t, h.Run("pin", "--list"), rules, nil)
}

func TestAFullDiskLosesNoRuleSnapshotOrBlock(t *testing.T) {
	const dock, lift = "Never enter the loading dock.", "Never use the lift."
	h := newHost(t)
	h.send("UserPromptSubmit", `"prompt":"`+dock+`"`, false)
	h.send("PostToolUse", `"tool_name":"TodoWrite","tool_input":{"todos":[{"content":"Dust the whale","status":"pending"}]}`, false)
	saved := strings.TrimSpace(h.Run("snapshot", "save"))

	h.write(`"type":"user","message":{"role":"user","content":"` + lift + `"}`)
	mentions(t, h.send("UserPromptSubmit", `"prompt":"`+lift+`"`, true), []string{"was not saved"}, nil)
	h.send("PreCompact", `"trigger":"auto"`, true)
	mentions(t, h.send("SessionStart", `"source":"compact"`, true), []string{"## Recovery Check", dock, lift, "no snapshot"}, nil)
	h.send("Stop", `"last_assistant_message":"Done."`, false)

	work := []string{dock, lift, "Dust the whale"}
	for i, full := range []struct{ atEnd, atStart bool }{{true, false}, {false, true}, {true, true}} {
		h.send("SessionEnd", `"reason":"clear"`, full.atEnd)
		h.session, h.transcript = fmt.Sprint("cleared", i), ""
		mentions(t, h.send("SessionStart", `"source":"clear"`, full.atStart), append(work, "## Working Memory"), nil)
		h.send("UserPromptSubmit", `"prompt":"Go on."`, false)
		mentions(t, h.send("SessionStart", `"source":"compact"`, false), work, nil)
	}
	mentions(t, h.Run("snapshot", "list"), []string{saved}, nil)
}
