package natsio_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// sixFrames is the rate of a link with room for a fifth of a test camera's frames.
const sixFrames = 6 * 160 * 120 * 2

// film hands send 30 frames a second until the test ends.
func film(t *testing.T, send func(*depth.Frame)) {
	var camera sync.WaitGroup
	t.Cleanup(camera.Wait)
	camera.Go(func() {
		f := livetest.Frame(160, 120, 1)
		for tick := time.Tick(time.Second / 30); t.Context().Err() == nil; <-tick {
			livetest.WriteTime(f, time.Now())
			send(f)
		}
	})
}

// queueing publishes as a program does that never looks back, by a clock that is ten years behind.
func queueing(t *testing.T, url string) {
	client := strangerAt(t, url)
	film(t, func(f *depth.Frame) {
		stamp := fmt.Sprintf("%.3f", depth.UnixTimeOf(f.Time.AddDate(-10, 0, 0)))
		_ = client.PublishMsg(frame(depth.Bytes(f.Pix), "Width", "160", "Height", "120", "Intrinsics", "80,80,80,60", "time", stamp))
	})
}

func TestSlowLinks(t *testing.T) {
	t.Run("to the embedded server", func(t *testing.T) {
		t.Parallel()
		sidecar := hostWithin(t, depth.DefaultMaxLag)
		link := livetest.NewSlowLink(t, strings.TrimPrefix(sidecar.URL(), "nats://"))
		source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
		queueing(t, link.Address)
		link.StaysHonest(t, source, sixFrames, livetest.ReadTime)
	})
	for _, side := range []string{"to", "from"} {
		t.Run(side+" an outside server", func(t *testing.T) {
			t.Parallel()
			address := outside(t, &server.Options{}).Addr().String()
			link := livetest.NewSlowLink(t, address)
			publisher, sidecar := link.Address, address
			if side == "from" {
				publisher, sidecar = sidecar, publisher
			}
			source := livetest.Opened(t)(connect(t, natsio.Options{URL: sidecar, MaxLag: time.Second}, "robot").Open(depth.Calibration{}))
			queueing(t, publisher)
			link.StaysHonest(t, source, sixFrames, livetest.ReadTime)
		})
	}
}

func TestAQueueBeforeUnstampedFramesIsSeen(t *testing.T) {
	t.Parallel()
	sidecar := hostWithin(t, depth.DefaultMaxLag)
	link := livetest.NewSlowLink(t, strings.TrimPrefix(sidecar.URL(), "nats://"))
	link.Limit(sixFrames)
	source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
	client := strangerAt(t, link.Address)
	film(t, func(f *depth.Frame) {
		_ = client.PublishMsg(frame(depth.Bytes(f.Pix), "Width", "160", "Height", "120", "Intrinsics", "80,80,80,60"))
	})
	livetest.Problem(t, source, "too slow")
	link.Limit(0)
	testenv.Eventually(t, "frames are taken again", func() bool { return source.Health().Problem == "" })
}

func TestOurPublisherDropsRatherThanQueues(t *testing.T) {
	t.Parallel()
	sidecar := hostWithin(t, depth.DefaultMaxLag)
	link := livetest.NewSlowLink(t, strings.TrimPrefix(sidecar.URL(), "nats://"))
	link.Limit(sixFrames)
	source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
	sender := connect(t, natsio.Options{URL: link.Address, Token: token}, "robot")
	film(t, func(f *depth.Frame) { _ = sender.PublishFrame(f) })
	// In a queue, all but the first seven would be too late. Each takes a sixth of a second, the first too.
	testenv.Eventually(t, "frames keep coming, with the time that they take", func() bool {
		health := source.Health()
		return health.Received > 15 && health.Lag > 0.05
	})
}

func TestARecordingsOwnTimesAreNotSent(t *testing.T) {
	sidecar := hostWithin(t, depth.DefaultMaxLag)
	source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
	f := livetest.Frame(64, 48, 1)
	f.Origin = depth.Recording
	for _, seconds := range []int64{900, 10} { // as when it starts again
		f.Time = time.Unix(seconds, 0)
		must(t, sidecar.PublishFrame(f))
		livetest.Expect(t, source, f)
	}
}

func TestROSStampsThatStandStill(t *testing.T) {
	t.Parallel()
	sidecar := hostWithin(t, depth.DefaultMaxLag)
	source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
	client := stranger(t, sidecar)
	film(t, func(f *depth.Frame) {
		_ = client.PublishMsg(frame(rosImage(160, 120, "16UC1", depth.Bytes(f.Pix)), "Intrinsics", "80,80,80,60"))
	})
	if livetest.Problem(t, source, "stand still"); !source.Health().Frozen {
		t.Errorf("health is %+v", source.Health())
	}
}
