//go:build linux

package hosttest

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// The conversation that the tests hold.
const (
	rule      = "Never enter the loading dock."
	agreement = "Yes, let's go with the ramp."
	plan      = "## Plan: east wing tour\n\n```yaml\nstops: [lobby, fossil hall, meteorite case]\n```\n\n" +
		"Option 1: take the ramp.\nOption 2: take the service lift.\n\nI suggest the ramp. Shall I go with it?"
	// boxAhead matches how the robot's one obstacle is told, whether its frames are fresh or, on a loaded machine, stale.
	boxAhead = `obstacle (1\.[89]|2\.[01]) m ahead`
)

// robot is a user with a project, and a sidecar that watches a box 2 m ahead.
type robot struct {
	*testenv.User
	project string
	sidecar *testenv.Process
	hostEnv []string // more of the host's environment
}

// newRobot starts the sidecar. Its time limits are lifted, so that a loaded machine passes too.
func newRobot(t *testing.T) *robot {
	t.Helper()
	r := &robot{User: testenv.NewUser(t)}
	r.project = filepath.Join(r.Home, "tour")
	must(t, os.Mkdir(r.project, 0o755))
	r.Env = append(r.Env, "DEPTHWATCH_ENTITY=guide", "DEPTHWATCH_HOOKS_DEADLINE=30s", "DEPTHWATCH_CONFIRM_WITHIN=1h")

	camera := sim.NewCamera(212, 120, sim.Mount{Height: 0.6, Pitch: 15})
	lens := camera.Intrinsics
	r.sidecar = r.Sidecar(recordBox(t, camera), "--loop", "--intrinsics", fmt.Sprintf("%g,%g,%g,%g", lens.Fx, lens.Fy, lens.Cx, lens.Cy))
	r.Run("report", "--waypoint", "3", "--progress", "0.6", "--decision", "paused for obstacle")
	testenv.Eventually(t, "the box is seen", func() bool {
		return regexp.MustCompile(boxAhead).MatchString(r.Try("", "check").Stdout)
	})
	return r
}

// recordBox returns a folder of frames that differ only in their noise.
func recordBox(t *testing.T, camera sim.Camera) string {
	folder, renderer := t.TempDir(), sim.NewRenderer(camera, 1)
	for i := range 8 {
		frame := renderer.Render(sim.Room{Things: []sim.Thing{sim.Box(2, 0, 0.5, 0.5, 0.8)}}, depth.Pose{})
		picture := image.NewGray16(image.Rect(0, 0, frame.Width, frame.Height))
		picture.Pix, _ = binary.Append(nil, binary.BigEndian, frame.Pix) // any slice of integers can be encoded
		file, err := os.Create(filepath.Join(folder, fmt.Sprint(i, ".png")))
		must(t, err)
		must(t, png.Encode(file, picture))
		must(t, file.Close())
	}
	return folder
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// last returns a turn's last request.
func last(t *testing.T, requests []request) request {
	t.Helper()
	if len(requests) == 0 {
		t.Fatal("the model was not called")
	}
	return requests[len(requests)-1]
}

// block returns the last of depthwatch's blocks in a text that begins with the given heading.
func block(t *testing.T, text, heading string) string {
	t.Helper()
	start := strings.LastIndex(text, heading)
	body, _, found := strings.Cut(text[max(start, 0):], "**Ask user:** Is this state correct? Anything I'm missing?")
	if start < 0 || !found {
		t.Fatalf("no block %q reached the model; it was told last:\n%s", heading, text[max(len(text)-3000, 0):])
	}
	t.Logf("the model was told:\n%s", body)
	return body
}

// wantMatches checks a text against regular expressions.
func wantMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("nothing matches %q in:\n%s", pattern, text[max(len(text)-3000, 0):])
		}
	}
}

func wantAbsent(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if at := strings.Index(text, phrase); at >= 0 {
			t.Errorf("%q should not be in: …%s…", phrase, text[max(at-300, 0):min(at+300, len(text))])
		}
	}
}

// wantRecovery checks that a text has the block with all of the conversation and the robot's state.
func wantRecovery(t *testing.T, text string) {
	t.Helper()
	wantMatches(t, block(t, text, "## Recovery Check"),
		rule, agreement, "Visit the meteorite case", `east wing tour.*scratch_pad\.md`,
		`\[x\] Current waypoint: 3`, `Obstacle status: .*`+boxAhead, `\[x\] Tour progress: 60%`, `Last decision: paused for obstacle`)
}
