//go:build soak

// Package soak measures running sidecars under load. It reads /proc, so it needs Linux, and its
// limits are on time and memory, so it needs a quiet machine:
//
//	go test -tags soak -v -timeout 1h ./internal/soak
package soak

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sys/unix"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/journal"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

const frameInterval = time.Second / 30

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// frames renders a second of a still camera before a box at a distance.
func frames(width, height int, distance float64) (rendered []*depth.Frame) {
	room := sim.Room{Things: []sim.Thing{sim.Box(distance, 0, 0.4, 0.5, 0.8), sim.Box(3, 1.6, 0.6, 0.6, 1.2)}}
	renderer := sim.NewRenderer(sim.NewCamera(width, height, sim.Mount{Height: 0.6, Pitch: 20}), 1)
	for range 30 {
		rendered = append(rendered, renderer.Render(room, depth.Pose{}).Clone())
	}
	return rendered
}

func publisher(t *testing.T, url, token, entity string) *natsio.Conn {
	conn := must[*natsio.Conn](t)(natsio.Connect(natsio.Options{URL: url, Token: token}, entity))
	t.Cleanup(func() { conn.Close() })
	return conn
}

func onSummary(t *testing.T, url, token, entity string, take nats.MsgHandler) {
	conn := must[*nats.Conn](t)(nats.Connect(url, nats.Token(token)))
	t.Cleanup(conn.Close)
	must[*nats.Subscription](t)(conn.Subscribe("depthwatch."+entity+".summary", take))
	if err := conn.Flush(); err != nil {
		t.Fatal(err)
	}
}

// find returns the first group of a pattern in text.
func find(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no %s in:\n%s", pattern, text)
	}
	return match[1]
}

func number(t *testing.T, pattern, text string) float64 {
	t.Helper()
	return must[float64](t)(strconv.ParseFloat(find(t, pattern, text), 64))
}

func procFile(t *testing.T, pid int, name string) string {
	return string(must[[]byte](t)(os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))))
}

// megabytes returns a process's resident memory: VmRSS now, or VmHWM at its peak.
func megabytes(t *testing.T, pid int, field string) float64 {
	return number(t, field+`:\s+(\d+) kB`, procFile(t, pid, "status")) * 1024 / 1e6
}

// cpuTime is how long a process's threads have run.
func cpuTime(t *testing.T, pid int) time.Duration {
	const scheduler = 2 // CPUCLOCK_SCHED, as clock_getcpuclockid(3) chooses
	var ran unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|scheduler), &ran); err != nil {
		t.Fatal(err)
	}
	return time.Duration(ran.Nano())
}

func metric(t *testing.T, sidecar *testenv.Process, name string) float64 {
	response, err := http.Get(find(t, `Live view: (http://[^/]+)`, sidecar.Printed()) + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return number(t, `\n`+name+`\S* (\S+)`, string(must[[]byte](t)(io.ReadAll(response.Body))))
}

func openStore(t *testing.T, user *testenv.User) *snapshot.Store {
	options := snapshot.DefaultOptions()
	options.StateDir = user.StateDir
	store := must[*snapshot.Store](t)(snapshot.Open(options))
	t.Cleanup(func() { store.Close() })
	return store
}

// fillJournal gives a user as many events as are kept, over the last day. The next one has the log's files merged.
func fillJournal(t *testing.T, user *testenv.User) {
	box := summarize.Obstacle{ID: 7, Direction: summarize.InTheWay, Distance: 1.25, Bearing: 12, Width: 0.45, Height: 0.8}
	person := box
	person.PersonSized = true
	var events []live.LoggedEvent
	for _, event := range []summarize.Event{
		{Kind: summarize.DropFound, Obstacle: box},
		{Kind: summarize.Appeared, Obstacle: box},
		{Kind: summarize.Appeared, Obstacle: person},
		{Kind: summarize.Unblocked, Obstacle: person, Duration: 12.5},
		{Kind: summarize.WaypointReached},
		{Kind: summarize.StatusReported, Text: "moving to the fossil hall"},
		{Kind: summarize.Relocalised, Jump: 0.6},
	} {
		event.Waypoint, event.Name = "3", "fossil hall"
		events = append(events, slices.Repeat([]live.LoggedEvent{{Version: 1, Event: live.Event{Event: event}}}, live.ClassOf(&event).Room())...)
	}
	store := openStore(t, user)
	for i := range events {
		e := &events[i]
		e.Place, e.Stamp = placeOf(i), store.Now().Add(time.Duration(i-len(events))*9*time.Second)
		e.Number, e.Time, e.Totals = uint64(i+1), e.Stamp.Time, live.Totals{Events: uint64(i + 1), Driven: 1234.5, Stops: i, Blockages: i, Blocked: 345.5, Starts: 3}
	}
	if err := journal.Append(store, events); err != nil {
		t.Fatal(err)
	}
}
