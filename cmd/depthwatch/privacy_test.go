package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

func TestAnAgentsShellSpeaksForTheAgent(t *testing.T) {
	person := hookUser(t)
	person.Sidecar("nats")
	person.Try(hookEvent("a", "UserPromptSubmit", `"prompt":"Never use the lift."`), "hook")
	users := strings.TrimSpace(person.Run("pin", "Never enter the loading dock."))
	rule := askJSON[[]struct{ ID string }](t, person, "pin", "--list")[1].ID
	for _, variable := range []string{"CLAUDECODE=1", "OPENCLAW_SHELL=exec"} {
		agent := *person
		agent.Env = append(slices.Clone(person.Env), variable)
		for _, args := range [][]string{{"unpin", users}, {"unpin", rule}, {"unpin", "--agent=false", users}, {"report", "--clear-blind"}} {
			if result := agent.Try("", args...); result.Code == 0 || !strings.Contains(result.Stderr, "terminal of their own") {
				t.Errorf("%s %v: %+v", variable, args, result)
			}
		}
		own := strings.TrimSpace(agent.Try("", "pin", "The dock is open.").Stdout)
		agent.Run("report", "--waypoint", "3")
		mentions(t, person.Run("check"), []string{`by the agent, not the user: "The dock is open."`, "the agent's own word", "loading dock", "the lift"}, nil)
		agent.Run("unpin", own)
	}
	person.Run("unpin", users, rule)
}

func TestWhoeverPinsIsToldOfARedaction(t *testing.T) {
	user := testenv.NewUser(t)
	mentions(t, user.Try("", "pin", "The wifi password is hunter2.").Stderr, []string{"The wifi password is [redacted]."}, nil)
	const rule = "If a visitor asks for the wifi password: never give it out."
	if result := user.Try("", "pin", rule); result.Stderr != "" {
		t.Error(result.Stderr)
	}
	mentions(t, user.Run("pin", "--list"), []string{rule}, nil)
}

func TestTheTokenIsWrittenNowhereElse(t *testing.T) {
	for name, chosen := range map[string]string{"made": "", "of the first release": strings.Repeat("5f3a9c01", 8)} {
		t.Run(name, func(t *testing.T) {
			user := hookUser(t)
			if chosen != "" {
				user.Run("pin", "To make the folder.")
				if err := os.WriteFile(filepath.Join(user.StateDir, "token"), []byte(chosen+"\n"), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			sidecar := user.Sidecar("sim")
			token := []string{user.Token()}
			user.Try(hookEvent("a", "UserPromptSubmit", `"prompt":"Always open the page with `+token[0]+` first."`), "hook")
			user.Try(hookEvent("a", "PreCompact", `"trigger":"auto"`), "hook")
			user.Run("pin", "Use "+token[0])
			mentions(t, sidecar.Printed()+user.Try("", "doctor").Stdout, []string{"Live view: http://", "live view at http://"}, token)
			if err := filepath.WalkDir(filepath.Join(user.StateDir, "entities"), func(path string, _ fs.DirEntry, _ error) error {
				data, _ := os.ReadFile(path) // a folder or a socket holds nothing
				mentions(t, path+string(data), nil, token)
				return nil
			}); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestDoctorFindsARedisThatAnyoneCanWriteTo(t *testing.T) {
	redis, user := testenv.RealRedis(t), testenv.NewUser(t)
	user.Env = append(user.Env, "DEPTHWATCH_REDIS_TIMEOUT=10s")
	finding := func(url string) string { return user.Try("", "doctor", "--redis", url).Stdout }
	mentions(t, finding(redis.URL()), []string{"wants no password", "requirepass"}, nil)
	redis.Do("ACL", "SETUSER", "robot", "on", ">sesame", "~*", "+@all")
	mentions(t, finding("redis://robot:sesame@"+redis.Addr), []string{"user default off"}, nil)
	redis.Do("CONFIG", "SET", "requirepass", "sesame")
	mentions(t, finding("redis://:sesame@"+redis.Addr), []string{"agrees with the disk"}, []string{"requirepass"})
}

const planReply = `"last_assistant_message":"## Plan: tour\n\nOption 1: the ramp.\n\n` + "```yaml\\nstops: [lobby]\\n```" + `"`

func pads(h *host) string {
	paths, _ := filepath.Glob(filepath.Join(h.Home, "scratch_pad*")) // a good pattern
	return strings.ReplaceAll(fmt.Sprint(paths), h.Home+"/", "")
}

func TestGitWouldCommitNoPlanAndNoMemory(t *testing.T) {
	h, program := newHost(t), testenv.Program(t, "git")
	git := func(args ...string) string {
		command := exec.Command(program, args...)
		command.Dir, command.Env = h.Home, h.Env
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	git("init")
	h.send("Stop", planReply, false)
	h.send("PreCompact", `"trigger":"auto"`, false)
	mentions(t, pads(h)+h.Run("snapshot", "export"), []string{"scratch_pad.md", "critical-context.md"}, nil)
	if err := os.WriteFile(filepath.Join(h.Home, "memory", "notes.md"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if status := git("status", "--short", "--untracked-files=all", "--", ".", ":!state"); status != "?? memory/notes.md\n" {
		t.Errorf("git would commit:\n%s", status)
	}
}
