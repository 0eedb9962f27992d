//go:build soak

package soak

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

var fleetFor = flag.Duration("fleet", 10*time.Minute, "how long TestFleet runs")

// A member is a robot that is told from the others by its waypoint and by the distance to its box.
type member struct {
	*testenv.User
	entity   string
	distance float64
	sidecar  *testenv.Process
}

// usage is what a fleet holds, in all.
type usage struct{ megabytes, goroutines, keys, diskKilobytes float64 }

// TestFleet runs ten sidecars at 424x240 and 30 fps on one NATS and one Redis. Each saves a
// snapshot every five seconds, which a machine with nothing but Redis then reads.
func TestFleet(t *testing.T) {
	const robots, token = 10, "fleet"
	redis := testenv.RealRedis(t)
	server := must[*natsio.Conn](t)(natsio.Host(natsio.Options{Listen: "127.0.0.1:0"}, "server", token))
	t.Cleanup(func() { server.Close() })

	var fleet []member
	var feeding sync.WaitGroup
	for i := range robots {
		m := member{User: testenv.NewUser(t), entity: fmt.Sprint("robot", i), distance: 1 + 0.2*float64(i)}
		m.Env = append(m.Env, "DEPTHWATCH_ENTITY="+m.entity, "DEPTHWATCH_REDIS="+redis.URL())
		m.sidecar = m.Sidecar("nats", "--nats", server.URL(), "--set", "nats.token="+token)
		conn := publisher(t, server.URL(), token, m.entity)
		feeding.Go(func() { m.feed(t, conn) })
		fleet = append(fleet, m)
	}
	t.Cleanup(feeding.Wait)

	var samples []usage
	elsewhere := t.TempDir()
	for tick, started := time.Tick(5*time.Second), time.Now(); time.Since(started) < *fleetFor; {
		<-tick
		var sum usage
		for _, m := range fleet {
			m.Run("snapshot", "save")
			m.checkOwnState(t, elsewhere)
			sum.megabytes += megabytes(t, m.sidecar.Process.Pid, "VmRSS")
			sum.goroutines += metric(t, m.sidecar, "go_goroutines")
			sum.diskKilobytes += kilobytes(m.StateDir)
		}
		sum.keys = float64(redis.Client.DBSize(t.Context()).Val())
		samples = append(samples, sum)
	}
	if listed := fleet[0].Run("status", "--all"); strings.Count(listed, "robot") < robots {
		t.Errorf("status --all lists:\n%s", listed)
	}

	// The first half fills what is bounded. The two quarters after it are compared.
	third, last := peak(samples[len(samples)/2:len(samples)*3/4]), peak(samples[len(samples)*3/4:])
	t.Logf("the most in the third quarter: %+.0f; in the last: %+.0f", third, last)
	const growth = 1.1
	if last.megabytes > growth*third.megabytes || last.goroutines > growth*third.goroutines ||
		last.keys > growth*third.keys || last.diskKilobytes > growth*third.diskKilobytes {
		t.Error("something grows")
	}
}

func (m member) feed(t *testing.T, conn *natsio.Conn) {
	scene := frames(424, 240, m.distance)
	for i, tick := 0, time.Tick(frameInterval); t.Context().Err() == nil; i++ {
		err := conn.PublishFrame(scene[i%len(scene)])
		if err == nil && i%len(scene) == 0 {
			err = conn.PublishReport(depth.Report{Waypoint: depth.Waypoint(m.entity)})
		}
		if err != nil {
			t.Errorf("%s: %v", m.entity, err)
			return
		}
		<-tick
	}
}

func (m member) checkOwnState(t *testing.T, stateDir string) {
	var saved snapshot.Snapshot
	var now live.State
	if json.Unmarshal([]byte(m.Run("snapshot", "show", "--json", "--state-dir", stateDir)), &saved) != nil ||
		json.Unmarshal([]byte(m.Run("status", "--json", "--state-dir", stateDir)), &now) != nil {
		t.Fatalf("%s: the state is not JSON", m.entity)
	}
	for _, state := range []live.State{saved.Live, now} {
		if state.Stale || state.Robot.Waypoint == nil || state.Robot.Waypoint.Value.ID != m.entity || state.Ahead.Free > m.distance+0.05 || state.Ahead.Free < m.distance-0.15 {
			t.Errorf("%s, whose box is at %.1f m, has the state %+v", m.entity, m.distance, state)
		}
	}
}

func kilobytes(dir string) (total float64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error { // files come and go meanwhile
		if err == nil && info.Mode().IsRegular() {
			total += float64(info.Size()) / 1000
		}
		return nil
	})
	return total
}

func peak(samples []usage) (most usage) {
	for _, s := range samples {
		most = usage{max(most.megabytes, s.megabytes), max(most.goroutines, s.goroutines), max(most.keys, s.keys), max(most.diskKilobytes, s.diskKilobytes)}
	}
	return most
}
