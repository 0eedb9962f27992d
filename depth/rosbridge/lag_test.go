package rosbridge_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/fxamacker/cbor/v2"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/rosbridge"
)

// A camera is a server that sends each client numbered frames of 38 kB, at the rate that it asks for.
// Like a ROS 2 server, it queues them itself, and answers pings ahead of that queue.
type camera struct {
	address string
	stamp   func(now time.Time) time.Time
	// The time between two frames that leave its queue, and the longest throttle that it was asked for.
	spacing, slowest atomic.Int64
	connections      atomic.Int64

	mu    sync.Mutex
	taken []time.Time // by number
}

func newCamera(t *testing.T, stamp func(time.Time) time.Time) *camera {
	c := &camera{stamp: stamp}
	server := httptest.NewServer(http.HandlerFunc(c.serve))
	t.Cleanup(server.Close)
	c.address = strings.TrimPrefix(server.URL, "http://")
	return c
}

func (c *camera) serve(w http.ResponseWriter, request *http.Request) {
	conn, err := websocket.Accept(w, request, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }() // it may be closed already
	c.connections.Add(1)
	var throttle atomic.Int64
	ctx, gone, queue := request.Context(), make(chan struct{}), make(chan []byte, 1000)
	go func() {
		defer close(gone)
		for operation := (fields{}); wsjson.Read(ctx, conn, &operation) == nil; {
			if operation["topic"] == imageTopic {
				throttle.Store(int64(operation["throttle_rate"].(float64)) * int64(time.Millisecond))
				c.slowest.Store(max(c.slowest.Load(), throttle.Load()))
			}
		}
	}()
	defer close(queue)
	go func() {
		for data := range queue {
			if time.Sleep(time.Duration(c.spacing.Load())); conn.Write(ctx, websocket.MessageBinary, data) != nil {
				return
			}
		}
	}()
	for last := (time.Time{}); ; {
		select {
		case <-gone:
			return
		case now := <-time.After(time.Second / 30):
			if every := time.Duration(throttle.Load()); every > 0 && now.Sub(last) >= every {
				last = now
				queue <- c.frame(now)
			}
		}
	}
}

func (c *camera) frame(now time.Time) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := testFrame(160, 120, 1)
	f.Pix[0], c.taken = uint16(len(c.taken)), append(c.taken, now)
	image := imageMessage(f)
	image["header"] = header("camera", c.stamp(now))
	data, _ := cbor.Marshal(fields{"op": "publish", "topic": imageTopic, "msg": image})
	return data
}

func (c *camera) captured(f *depth.Frame) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.taken[f.Pix[0]]
}

func openAt(t *testing.T, address string) depth.LiveSource {
	options := rosbridge.DefaultOptions()
	options.Image = imageTopic
	return livetest.Opened(t)(rosbridge.Open("ws://"+address, options, depth.Calibration{Intrinsics: testFrame(160, 120, 1).Intrinsics}))
}

func anotherClock(now time.Time) time.Time { return now.Add(-99 * time.Hour) }
func noStamp(time.Time) time.Time          { return time.Unix(0, 0) }

func TestASlowLinkIsNeverTakenForThePresent(t *testing.T) {
	t.Parallel()
	c := newCamera(t, anotherClock)
	link := livetest.NewSlowLink(t, c.address)
	link.StaysHonest(t, openAt(t, link.Address), 25_000, c.captured)
}

// untilRefused takes frames until the source has a problem with the words. None may be over 1.5 s old.
func (c *camera) untilRefused(t *testing.T, source depth.LiveSource, words string) {
	t.Helper()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for {
			reading, err := source.Next(t.Context())
			if err != nil {
				return
			}
			if f := reading.Frame; f.Time.Add(f.Lag).Sub(c.captured(f)) > 1500*time.Millisecond {
				t.Errorf("a frame of %s ago passed, with a lag of %s", time.Since(c.captured(f)), f.Lag)
			}
		}
	}()
	t.Cleanup(func() { <-done })
	livetest.Problem(t, source, words)
}

func TestABacklogBehindPromptPongsIsStaleAndLowersTheRate(t *testing.T) {
	t.Parallel()
	c := newCamera(t, anotherClock)
	source := openAt(t, c.address)
	next(t, source)
	c.spacing.Store(int64(400 * time.Millisecond))
	c.untilRefused(t, source, "too slow")
	for source.Health().Problem != "" || source.Health().Lag > 0.5 { // on the same slow link
		time.Sleep(10 * time.Millisecond)
	}
	if slowest := time.Duration(c.slowest.Load()); slowest < 400*time.Millisecond || c.connections.Load() > 3 {
		t.Errorf("the throttle went up to %s, over %d connections", slowest, c.connections.Load())
	}
}

func TestAFirstFrameThatTakesSecondsIsStale(t *testing.T) {
	for name, stamp := range map[string]func(time.Time) time.Time{"stamped": anotherClock, "unstamped": noStamp} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCamera(t, stamp)
			link := livetest.NewSlowLink(t, c.address)
			link.Limit(10_000)
			source := openAt(t, link.Address)
			if c.untilRefused(t, source, "late, so the link is too slow"); source.Health().Received > 0 {
				t.Errorf("a frame passed: %+v", source.Health())
			}
		})
	}
}

func TestUnstampedFramesBehindABacklogAreStale(t *testing.T) {
	t.Parallel()
	c := newCamera(t, noStamp)
	link := livetest.NewSlowLink(t, c.address)
	source := openAt(t, link.Address)
	for range 5 {
		next(t, source)
	}
	link.Limit(80_000)
	c.untilRefused(t, source, "too slow")
}

func TestStampsThatStandStillAreAFrozenCamera(t *testing.T) {
	t.Parallel()
	source := openAt(t, newCamera(t, func(time.Time) time.Time { return time.Unix(1.7e9, 0) }).address)
	if livetest.Problem(t, source, "frozen"); !source.Health().Frozen {
		t.Errorf("the health is %+v", source.Health())
	}
}
