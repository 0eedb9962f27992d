//go:build soak && linux

package natsio_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

var duration = flag.Duration("duration", 30*time.Second, "of each measurement")

// A rig is the built sidecar with its embedded server and Redis, and a publisher in this process.
type rig struct {
	pid       int
	sender    *natsio.Conn
	summaries *nats.Subscription
	frames    []*depth.Frame
}

func newRig(t *testing.T) *rig {
	user := testenv.NewUser(t)
	sidecar := user.Sidecar("nats", "--redis", testenv.RealRedis(t).URL())
	token, err := os.ReadFile(filepath.Join(user.StateDir, "token"))
	must(t, err)
	options := natsio.Options{URL: regexp.MustCompile(`nats://[\d.:]+`).FindString(sidecar.Printed()), Token: string(bytes.TrimSpace(token))}
	if options.URL == "" {
		t.Fatal("the sidecar did not log its NATS address")
	}
	listener, err := nats.Connect(options.URL, nats.Token(options.Token))
	must(t, err)
	t.Cleanup(listener.Close)
	r := &rig{pid: sidecar.Process.Pid, sender: connect(t, options, "robot")}
	r.summaries, err = listener.SubscribeSync("depthwatch.robot.summary")
	must(t, err)
	must(t, listener.Flush())

	tour, err := sim.NewTour(sim.Options{Width: 848, Height: 480, Rate: 30})
	must(t, err)
	for len(r.frames) < 150 {
		reading, err := tour.Next(t.Context())
		if must(t, err); reading.Frame != nil {
			r.frames = append(r.frames, reading.Frame.Clone())
		}
	}
	for i := len(r.frames) - 2; i > 0; i-- { // there and back, so that it repeats without a jump
		r.frames = append(r.frames, r.frames[i])
	}
	return r
}

// usage returns the sidecar's CPU time so far, and its peak resident size in MB.
func (r *rig) usage(t *testing.T) (cpu time.Duration, peak float64) {
	number := func(file, pattern string) float64 {
		text, err := os.ReadFile(file)
		must(t, err)
		value, err := strconv.ParseFloat(string(regexp.MustCompile(pattern).FindSubmatch(text)[1]), 64)
		must(t, err)
		return value
	}
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", r.pid))
	must(t, err)
	for _, thread := range threads {
		cpu += time.Duration(number(thread, `^(\d+)`))
	}
	return cpu, number(fmt.Sprintf("/proc/%d/status", r.pid), `VmHWM:\s+(\d+)`) * 1024 / 1e6
}

func percentiles(times []time.Duration) string {
	slices.Sort(times)
	at := func(percent int) float64 { return times[(len(times)-1)*percent/100].Seconds() * 1000 }
	return fmt.Sprintf("p50 %.2f ms, p99 %.2f ms, worst %.2f ms", at(50), at(99), at(100))
}

// TestSidecarCost measures the sidecar at 848x480 and 30 fps. It fails only if a summary is missing.
func TestSidecarCost(t *testing.T) {
	r := newRig(t)
	var latencies []time.Duration
	before, _ := r.usage(t)
	start := time.Now()
	for tick := time.Tick(time.Second / 30); time.Since(start) < *duration; <-tick {
		sent := time.Now()
		must(t, r.sender.PublishFrame(r.frames[len(latencies)%len(r.frames)]))
		_, err := r.summaries.NextMsg(time.Minute)
		must(t, err)
		latencies = append(latencies, time.Since(sent))
	}
	after, peak := r.usage(t)
	t.Logf("%d frames: %.1f%% of a core, %.0f MB resident at most; publish to summary %s",
		len(latencies), 100*float64(after-before)/float64(time.Since(start)), peak, percentiles(latencies))
}

// TestSidecarUnderFlood publishes as fast as it can. It changes the frames' origin now and then, and
// times how long the summaries take to follow.
func TestSidecarUnderFlood(t *testing.T) {
	r := newRig(t)
	var ages []time.Duration
	origins, sent, start := [2]depth.Origin{depth.Recording, depth.Simulator}, 0, time.Now()
	for time.Since(start) < *duration {
		origin, changed := origins[len(ages)%2], time.Now()
		for followed := false; !followed; sent++ {
			f := r.frames[sent%len(r.frames)]
			f.Origin = origin
			must(t, r.sender.PublishFrame(f))
			for waiting, _, _ := r.summaries.Pending(); waiting > 0; waiting-- {
				summary, err := r.summaries.NextMsg(time.Minute)
				must(t, err)
				followed = followed || bytes.Contains(summary.Data, []byte(`"origin":"`+origin))
			}
		}
		ages = append(ages, time.Since(changed))
	}
	_, peak := r.usage(t)
	t.Logf("%.0f frames a second: %.0f MB resident at most; the summary's age is %s", float64(sent)/time.Since(start).Seconds(), peak, percentiles(ages))
}
