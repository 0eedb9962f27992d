package rtsp_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// The camera films a clock: a wall that comes from 5 m to 1 m in each round.
const (
	round = 16 * time.Second
	speed = 0.25 // metres a second
)

func wallAt(t time.Time) float64 { return 5 - speed*t.Sub(t.Truncate(round)).Seconds() }

// age returns how long before a time the wall was at a distance. It is negative for one that was measured a little short.
func age(wall float64, t time.Time) time.Duration {
	return (time.Duration((wall-wallAt(t))/speed*float64(time.Second))+round+round/4)%round - round/4
}

// liveCamera returns the manual's pipeline, whose file a camera replaces 30 times a second until the test ends.
func liveCamera(t *testing.T) string {
	t.Helper()
	path, f := filepath.Join(t.TempDir(), "depth.raw"), livetest.Frame(160, 120, 1)
	shoot := func() {
		wall := wallAt(time.Now())
		for i := range f.Pix {
			f.Pix[i] = uint16(1000*wall) + rand.N[uint16](5)
		}
		if os.WriteFile(path+".new", depth.Bytes(f.Pix), 0o600) != nil || os.Rename(path+".new", path) != nil {
			t.Error("the camera cannot write its frame")
		}
	}
	shoot()
	var camera sync.WaitGroup
	t.Cleanup(camera.Wait)
	camera.Go(func() {
		for tick := time.Tick(time.Second / 30); t.Context().Err() == nil; <-tick {
			shoot()
		}
	})
	return "multifilesrc location=" + path + " loop=true ! rawvideoparse format=gray16-le width=160 height=120 framerate=30/1" +
		` ! capssetter caps="video/x-raw,fx=(double)80,fy=(double)80,cx=(double)80,cy=(double)60" ! rtpgstpay name=pay0 pt=96 config-interval=1`
}

// checkSlowLink runs the built sidecar behind a link that for a while has room for a fifth of the frames.
func checkSlowLink(t *testing.T, link *livetest.SlowLink) {
	user := testenv.NewUser(t)
	user.Sidecar("rtsp://" + link.Address + "/depth")
	// A sender may hand over what it took while it was starting, and stamp that as new.
	testenv.Await(user, "frames are coming", func(s live.State) bool { return !s.Stale && s.Health.Received > 20 })
	var oldest time.Duration
	watch := func(what string, holds func(live.State) bool) {
		asked := time.Now()
		testenv.Await(user, what, func(s live.State) bool {
			// What is only remembered is no part of the frame, and so tells nothing of its time.
			if !s.Stale && !s.Ending().Remembered {
				oldest = max(oldest, age(s.Ahead.Free, asked))
			}
			asked = time.Now()
			return holds(s)
		})
	}
	link.Limit(6 * 160 * 120 * 2)
	limited := time.Now()
	watch("the link is blamed", func(s live.State) bool {
		return s.Stale && strings.Contains(s.Detail, "too slow") && time.Since(limited) > 4*time.Second
	})
	link.Limit(0)
	recovered := time.Now()
	watch("depth is fresh again", func(s live.State) bool { return !s.Stale })
	if t.Logf("fresh again after %s; the oldest frame shown as fresh was %s old", time.Since(recovered), oldest); oldest > 1500*time.Millisecond {
		t.Error("that is too old")
	}
}
