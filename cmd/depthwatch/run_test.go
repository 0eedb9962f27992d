package main

import (
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

func liveState(t *testing.T, user *testenv.User) live.State {
	t.Helper()
	return testenv.Status[live.State](user)
}

func awaitCondition(t *testing.T, user *testenv.User, want live.Condition) live.State {
	t.Helper()
	return testenv.Await(user, "the condition is: "+string(want), func(s live.State) bool { return s.Condition == want })
}

func TestWhatIsTakenIsRefusedWithTheMend(t *testing.T) {
	user := testenv.NewUser(t)
	first := user.Sidecar("nats")
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	for mend, args := range map[string][]string{
		"another --entity or --state-dir": {"run", "nats"},
		"--http":                          {"run", "nats", "--entity", "other", "--http", taken.Addr().String()},
		"--nats-listen":                   {"run", "nats", "--entity", "other", "--nats-listen", taken.Addr().String()},
	} {
		if got := user.Try("", args...); got.Code != exitFailure || !strings.Contains(got.Stderr, mend) {
			t.Errorf("%q gives %+v, want the mend %q", args, got, mend)
		}
	}
	awaitCondition(t, user, live.NoFrameYet)
	if code := first.Stop(); code != 0 {
		t.Errorf("SIGTERM gives the exit code %d", code)
	}
	awaitCondition(t, user, live.SidecarDown)
}

func TestASidecarStartsAgainAfterSIGKILL(t *testing.T) {
	user := testenv.NewUser(t)
	killed := user.Sidecar("sim")
	if err := killed.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	killed.Stop()
	user.Sidecar("sim")
	if state := awaitCondition(t, user, live.Fresh); state.Origin != depth.Simulator {
		t.Errorf("the origin is %q", state.Origin)
	}
}

func TestTheEndOfARecordingIsStale(t *testing.T) {
	user := testenv.NewUser(t)
	user.Sidecar(saveWall(t, user.Home, "wall.png"), wallIntrinsics)
	if state := awaitCondition(t, user, live.CameraStale); state.Ahead.Free != 0 || state.LastSeen.Ahead.Free == 0 {
		t.Errorf("the state is %+v", state)
	}
}

func TestPublishFindsTheSidecarAndPassesLargeFrames(t *testing.T) {
	user := testenv.NewUser(t)
	user.Sidecar("nats")
	user.Start("publish", "sim", "--set", "sim.width=1280", "--set", "sim.height=720", "--set", "sim.rate=5")
	if state := awaitCondition(t, user, live.Fresh); state.Origin != depth.Simulator || state.Health.Refused != 0 {
		t.Errorf("the state is %+v", state)
	}
}

func TestTheSidecarOutlastsRedisAndNATS(t *testing.T) {
	group, primary, replica := testenv.RedisSentinel(t)
	natsOptions := natsio.Options{Listen: "127.0.0.1:0"}
	server, err := natsio.Host(natsOptions, "server", "shared")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { server.Close() }()

	robot, laptop := testenv.NewUser(t), testenv.NewUser(t)
	for _, user := range []*testenv.User{robot, laptop} {
		user.Env = append(user.Env, "DEPTHWATCH_REDIS="+group, "DEPTHWATCH_NATS="+server.URL(), "DEPTHWATCH_NATS_TOKEN=shared")
	}
	sidecar := robot.Sidecar("nats")
	robot.Start("publish", "sim", "--set", "sim.rate=30")

	// After each fault, the robot saves a pin, and a machine with no disk of its own must get all of them.
	var pins []string
	pin := func(text string) {
		robot.Run("pin", text)
		pins = append(pins, text)
	}
	expectAgreement := func() {
		t.Helper()
		testenv.Eventually(t, "Redis has every pin: "+strings.Join(pins, ", "), func() bool {
			listed := laptop.Try("", "pin", "--list", "--state-dir", t.TempDir()).Stdout
			return !slices.ContainsFunc(pins, func(text string) bool { return !strings.Contains(listed, text) })
		})
		awaitCondition(t, laptop, live.Fresh)
	}
	pin("before any fault")
	expectAgreement()

	primary.Do("FLUSHALL")
	expectAgreement()

	resumePrimary, resumeReplica := primary.Hang(), replica.Hang()
	pin("while Redis hangs")
	awaitCondition(t, robot, live.Fresh)
	resumePrimary()
	resumeReplica()
	expectAgreement()

	primary.Kill()
	pin("during the fail-over")
	expectAgreement()

	natsOptions.Listen = strings.TrimPrefix(server.URL(), "nats://")
	server.Close()
	awaitCondition(t, laptop, live.CameraStale)
	if server, err = natsio.Host(natsOptions, "server", "shared"); err != nil {
		t.Fatal(err)
	}
	expectAgreement()

	if code := sidecar.Stop(); code != 0 {
		t.Errorf("the sidecar ended with the code %d", code)
	}
}
