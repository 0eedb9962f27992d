package openclaw_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/depthwatch/depthwatch/hooks/openclaw"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

func TestThePluginNeverHoldsUpAPrompt(t *testing.T) {
	node := testenv.Program(t, "node")
	user := testenv.NewUser(t)
	user.Run("install", "openclaw", "--user", "--set", "hooks.deadline=1m")
	folder := filepath.Join(user.Home, ".openclaw", "extensions", "depthwatch")
	play := func() string {
		gateway := exec.Command(node, "testdata/gateway.js", folder, user.Home)
		gateway.Env = []string{"HOME=" + user.Home}
		output, err := gateway.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return string(output)
	}
	wantTold(t, play(), "depthwatch: compaction at", "(?s)goes on with: .*## Recovery Check.*"+rule, "!failed")

	for _, launch := range []openclaw.Launch{
		{Command: filepath.Join(user.Home, "moved"), Args: []string{}, TimeoutMS: 60_000},
		{Command: "/bin/sh", Args: []string{"-c", "exit 1"}, TimeoutMS: 60_000},
		{Command: "/bin/sh", Args: []string{"-c", "echo nonsense"}, TimeoutMS: 60_000},
		{Command: "/bin/sh", Args: []string{"-c", "trap '' TERM; exec sleep 600"}, TimeoutMS: 100},
	} {
		text, err := json.Marshal(launch)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, openclaw.LaunchFile), text, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		wantTold(t, play(), "depthwatch failed at before_prompt_build", "goes on with: undefined")
	}
}
