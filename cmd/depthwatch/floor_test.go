package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

func TestTheEarnedFloorOutlastsTheSidecar(t *testing.T) {
	user := testenv.NewUser(t)
	record := filepath.Join(user.StateDir, "entities", "robot", "mounts.json")
	earn := func() {
		t.Helper()
		testenv.Eventually(t, "the robot has driven onto the floor", func() bool { return liveState(t, user).Floor.Confirmed })
	}

	simulated := user.Sidecar("sim")
	earn()
	if simulated.Stop(); !os.IsNotExist(second(os.Stat(record))) {
		t.Error("the simulator's mount was kept")
	}

	sidecar := user.Sidecar("nats")
	robot := user.Start("publish", "sim")
	earn()
	robot.Stop()
	testenv.Eventually(t, "the mount is on disk", func() bool { return second(os.Stat(record)) == nil })
	_ = sidecar.Process.Kill()
	sidecar.Stop()

	user.Sidecar("nats", howeverLate)
	tour, err := sim.NewTour(sim.DefaultOptions())
	var reading depth.Reading
	for err == nil && reading.Frame == nil {
		reading, err = tour.Next(t.Context())
	}
	conn, refusal := natsio.Connect(sidecarsNATS(t, user), "robot")
	if err = errors.Join(err, refusal); err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := conn.PublishFrame(reading.Frame); err != nil { // and no other, so the robot earns nothing
		t.Fatal(err)
	}
	if state := liveStateOnceSeen(t, user); !state.Seen().Floor.Confirmed {
		t.Error("after a restart, the floor is only assumed")
	}
}

func second[T any](_ T, err error) error { return err }
