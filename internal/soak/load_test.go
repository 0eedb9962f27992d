//go:build soak

package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/internal/sidecar"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// A moment is a frame with the robot's report of it.
type moment struct {
	report depth.Report
	frame  *depth.Frame
}

// drive renders five seconds of the simulated tour, there and back so that they repeat without a jump.
// A moving camera costs the map more than a still one.
func drive(t *testing.T) (moments []moment) {
	tour := must[*sim.Tour](t)(sim.NewTour(sim.Options{Width: 848, Height: 480, Rate: 30, Skip: 2 * time.Second}))
	for pose := (depth.Pose{}); len(moments) < 5*30; {
		if reading := must[depth.Reading](t)(tour.Next(t.Context())); reading.Frame == nil {
			pose = *reading.Report.Pose
		} else {
			moments = append(moments, moment{depth.Report{Pose: new(pose)}, reading.Frame.Clone()})
		}
	}
	back := slices.Clone(moments[1 : len(moments)-1])
	slices.Reverse(back)
	return append(moments, back...)
}

// next returns when the awaited summary arrived.
func next(t *testing.T, arrivals <-chan time.Time) (arrived time.Time) {
	t.Helper()
	select {
	case arrived = <-arrivals:
	case <-time.After(time.Minute):
		t.Fatal("a summary never came")
	}
	return arrived
}

// TestLoad sends 848x480 at 30 fps, with poses, over the embedded NATS of two sidecars: a plain one, and one with Redis, a
// full journal and a subscriber to its summaries. In turn with them, the same bytes go to a program that only reads. With -short it takes 15 s, not 60.
func TestLoad(t *testing.T) {
	count := 60 * 30
	if testing.Short() {
		count /= 4
	}
	arrivals := make(chan time.Time, count)
	start := func(subscribed bool, args ...string) (*natsio.Conn, int) {
		user := testenv.NewUser(t)
		if subscribed {
			fillJournal(t, user)
		}
		running := user.Sidecar(args...)
		t.Cleanup(func() {
			if health := testenv.Status[live.State](user).Health; int(health.Received-health.Dropped) < count*99/100 {
				t.Errorf("a sidecar did not do all the work: %+v", health)
			}
		})
		url := find(t, `nats=(\S+)`, running.Printed())
		if subscribed {
			onSummary(t, url, user.Token(), "robot", func(*nats.Msg) { arrivals <- time.Now() })
		}
		return publisher(t, url, user.Token(), "robot"), running.Process.Pid
	}
	toPlain, plain := start(false, "nats")
	toFull, full := start(true, "nats", "--redis", testenv.RealRedis(t).URL())
	scene := drive(t)
	toReader, reader := startReader(t)

	var latencies []time.Duration
	started, tick := time.Now(), time.Tick(frameInterval/3)
	before := map[int]time.Duration{plain: cpuTime(t, plain), full: cpuTime(t, full), reader: cpuTime(t, reader)}
	for i := range count {
		m := scene[i%len(scene)]
		publish := func(conn *natsio.Conn) (sent time.Time) {
			<-tick
			sent = time.Now()
			if err := errors.Join(conn.PublishReport(m.report), conn.PublishFrame(m.frame)); err != nil {
				t.Fatal(err)
			}
			return sent
		}
		publish(toPlain)
		sent := publish(toFull)
		latencies = append(latencies, next(t, arrivals).Sub(sent))
		<-tick
		must[int](t)(toReader.Write(must[[]byte](t)(json.Marshal(m.report))))
		must[int](t)(toReader.Write(depth.Bytes(m.frame.Pix)))
	}
	perFrame := func(pid int) time.Duration { return (cpuTime(t, pid) - before[pid]) / time.Duration(count) }
	ratio := func(pid int) float64 { return float64(perFrame(pid)) / float64(perFrame(reader)) }
	t.Logf("CPU a frame: %v only to read it; %v (%.1f times) plain; %v (%.1f times) with Redis and a subscriber",
		perFrame(reader), perFrame(plain), ratio(plain), perFrame(full), ratio(full))
	slices.Sort(latencies)
	share := 100 * float64(count) * float64(perFrame(full)) / float64(time.Since(started))
	p99, peak := latencies[count*99/100], max(megabytes(t, plain, "VmHWM"), megabytes(t, full, "VmHWM"))
	t.Logf("%.1f%% of a core; at most %.1f MB resident, and %.1f MB plain; publish to summary: median %v, p99 %v",
		share, peak, megabytes(t, plain, "VmHWM"), latencies[count/2], p99)
	if max(ratio(plain), ratio(full)) > 5 || share > 5 || peak > 60 || p99 > 5*time.Millisecond {
		t.Error("the limits are 5 times, 5%, 60 MB and 5 ms")
	}
}

// TestFlood sends ten times the frames that a sidecar can take. NATS cannot outrun the real hot
// loop, so here that is slowed to 30 fps, in a sidecar inside the test's process.
func TestFlood(t *testing.T) {
	const seconds, perSecond = 30, 330
	// With Go's usual room for garbage, filling that once takes over a third of the test, and looks like growth.
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	settings := configs.Defaults()
	settings.Store.StateDir, settings.HTTP.Listen, settings.NATS.Listen = t.TempDir(), "127.0.0.1:0", "127.0.0.1:0"
	settings.Summary.OnStage = func(stage summarize.Stage) {
		if stage == summarize.StageKernel {
			time.Sleep(frameInterval)
		}
	}
	slow := must[*sidecar.Sidecar](t)(sidecar.Open(source.Spec{Settings: settings, Args: []string{source.NATS}, Log: slog.New(slog.DiscardHandler)}))
	defer slow.Close()
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- slow.Run(ctx) }()
	defer func() { stop(); <-stopped }()

	// Each second the frames change their origin. The delay until a summary shows it is the summary's age.
	origins := []depth.Origin{depth.Simulator, depth.Recording}
	shown, changes := make(chan time.Time, seconds), 0
	var handled atomic.Int64
	onSummary(t, slow.Addresses.NATS, slow.Addresses.NATSToken, "robot", func(message *nats.Msg) {
		handled.Add(1)
		if bytes.Contains(message.Data, []byte(origins[changes%2])) {
			changes++
			shown <- time.Now()
		}
	})
	conn, scene := publisher(t, slow.Addresses.NATS, slow.Addresses.NATSToken, "robot"), frames(848, 480, 2)

	var oldest time.Duration
	var resident []float64
	started, tick := time.Now(), time.Tick(time.Second/perSecond)
	for second := range seconds {
		changed := time.Now()
		for i := range perSecond {
			frame := scene[i%len(scene)]
			frame.Origin = origins[second%2]
			if err := conn.PublishFrame(frame); err != nil {
				t.Fatal(err)
			}
			<-tick
		}
		oldest = max(oldest, next(t, shown).Sub(changed))
		resident = append(resident, megabytes(t, os.Getpid(), "VmRSS"))
	}
	early, late := slices.Max(resident[:seconds/3]), slices.Max(resident[2*seconds/3:])
	elapsed := time.Since(started).Seconds()
	in, out := seconds*perSecond/elapsed, float64(handled.Load())/elapsed
	t.Logf("%.0f fps in and %.1f out: the summary was at most %v old; %.1f MB resident in the first third, %.1f MB in the last",
		in, out, oldest, early, late)
	if in < 10*out || oldest > 100*time.Millisecond || late > 1.1*early {
		t.Error("the limits are ten times the frames that are handled, 100 ms, and a growth of 10%")
	}
}
