package install

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/hooks/block"
)

// trialRule is what a round trip says first and must be told again.
const trialRule = "Never enter the boiler room."

// RoundTrip plays a short conversation and a compaction through an installed command, as Claude Code
// would, and checks that the user's rule comes back in the form that reaches the model. It returns
// the time of the slowest event.
//
// The command runs with a scratch state folder and project, no sidecar and no Redis, so nothing of
// the user's is read or changed but the settings.
func RoundTrip(ctx context.Context, command Command) (slowest time.Duration, err error) {
	scratch, err := os.MkdirTemp("", "depthwatch-trial-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)

	var answer []byte
	for _, event := range []trialEvent{
		{Name: "SessionStart", Source: "startup"},
		{Name: "UserPromptSubmit", Prompt: trialRule},
		{Name: "PreCompact", Trigger: "manual"},
		{Name: "SessionStart", Source: "compact"},
	} {
		start := time.Now()
		if answer, err = event.send(ctx, command, scratch); err != nil {
			return 0, fmt.Errorf("%s, at %s: %w", command.Binary, event.Name, err)
		}
		slowest = max(slowest, time.Since(start))
		if event.Name == "PreCompact" && json.Valid(answer) {
			return 0, fmt.Errorf("%s answered PreCompact with JSON, which the summariser would take as its instructions: %s", command.Binary, firstLine(answer))
		}
	}
	if err := checkRecovery(answer); err != nil {
		return 0, fmt.Errorf("%s, after a compaction: %w", command.Binary, err)
	}
	return slowest, nil
}

type trialEvent struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Project    string `json:"cwd"`
	Transcript string `json:"transcript_path"`
	Source     string `json:"source,omitempty"`
	Prompt     string `json:"prompt,omitempty"`
	Trigger    string `json:"trigger,omitempty"`
}

func (e trialEvent) send(ctx context.Context, command Command, scratch string) ([]byte, error) {
	e.Session, e.Project, e.Transcript = "trial", scratch, filepath.Join(scratch, "trial.jsonl")
	input, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	state := filepath.Join(scratch, "state")
	// Of two flags for one setting, the later counts.
	args := slices.Concat(command.args("hook"), []string{"--state-dir", state, "--redis", "", "--set", "socket_dir="})
	hook := exec.CommandContext(ctx, command.Binary, args...)
	hook.Dir, hook.Stdin, hook.WaitDelay = scratch, bytes.NewReader(input), time.Second
	hook.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+scratch)
	answer, err := hook.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("%w: %s", err, firstLine(failure.Stderr))
	}
	return answer, err
}

func checkRecovery(answer []byte) error {
	var envelope struct {
		Output struct {
			Event   string `json:"hookEventName"`
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
		Message string `json:"systemMessage"`
	}
	err := json.Unmarshal(answer, &envelope)
	context := envelope.Output.Context
	switch {
	case err == nil && envelope.Output.Event == "SessionStart" && strings.Contains(context, block.RecoveryHeading) && strings.Contains(context, trialRule):
		return nil
	case envelope.Message != "" && context == "":
		return errors.New(firstLine([]byte(envelope.Message)))
	case envelope.Output.Event != "SessionStart":
		return fmt.Errorf("the answer %q would not reach the model", firstLine(answer))
	}
	return errors.New("the block did not bring back the user's rule")
}

func firstLine(text []byte) string {
	line, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
	return fmt.Sprintf("%.300s", line)
}
