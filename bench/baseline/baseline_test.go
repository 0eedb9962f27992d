package baseline

import (
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/bench/speed"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestRaceTimesBothSides(t *testing.T) {
	for _, peer := range []Peer{OpenCV(), OctoMap()} {
		t.Run(peer.Name, func(t *testing.T) { testRace(t, peer) })
	}
}

func testRace(t *testing.T, peer Peer) {
	testenv.Program(t, "c++")
	if err := exec.Command(testenv.Program(t, "pkg-config"), "--exists", peer.module).Run(); err != nil {
		t.Skip(peer.Name, "is not installed")
	}
	program, err := Build(t.Context(), peer)
	if err != nil {
		t.Fatal(err)
	}
	clip, err := speed.Render(t.Context(), 212, 120, 3)
	if err != nil {
		t.Fatal(err)
	}
	race, err := program.Race(t.Context(), clip, summarize.DefaultOptions(), 2, func(_, _ int64) {})
	if err != nil || race.Frames != 3 || race.Depthwatch <= 0 || race.theirs() <= 0 || (race.OctoMap > 0) != (peer.Name == "OctoMap") || math.Abs(race.Ratio-race.theirs()/race.Depthwatch) > 0.011 {
		t.Errorf("got %+v, %v", race, err)
	}
	if err := program.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(program.dir); err == nil {
		t.Error("the temporary folder is still there")
	}
}

func TestBuildSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Build(t.Context(), OpenCV()); err == nil || !strings.Contains(err.Error(), "libopencv-dev") {
		t.Errorf("got %v", err)
	}
}
