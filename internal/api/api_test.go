package api

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/hooks/block"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/snapshot/upkeep"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

const testToken = "0123456789abcdef"

type caller struct {
	*Server
	t   *testing.T
	url string
}

func serve(t *testing.T) *caller {
	t.Helper()
	settings := configs.Defaults()
	settings.Store.StateDir, settings.HTTP.Hosts = t.TempDir(), []string{"robot.example"}
	store, err := snapshot.Open(settings.Store)
	if err != nil {
		t.Fatal(err)
	}
	tracker := upkeep.NewTracker(store, func() depth.Health { return depth.Health{Received: 7, Dropped: 2, Refused: 1} })
	server := New(Options{
		Settings: settings, Token: testToken, Store: store, Tracker: tracker, Log: slog.New(slog.DiscardHandler),
		Report: func(report depth.Report) {
			tracker.Report(report, route.Position{Waypoint: string(report.Waypoint)}, nil)
		},
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- server.ServeNetwork(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		if err := <-stopped; err != nil {
			t.Errorf("stopping: %v", err)
		}
		store.Close()
	})
	return &caller{server, t, "http://" + listener.Addr().String()}
}

// open sends a request such as "GET /state" with the token, after letting each edit change it.
func (c *caller) open(line, body string, edits ...func(*http.Request)) *http.Response {
	c.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequest(method, c.url+path, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+testToken)
	for _, edit := range edits {
		edit(request)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	return response
}

// expect returns the body of a reply that must have the status, and be JSON if it is an error.
func (c *caller) expect(status int, line, body string, edits ...func(*http.Request)) string {
	c.t.Helper()
	response := c.open(line, body, edits...)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		c.t.Fatalf("%s: status %d, want %d: %s (%v)", line, response.StatusCode, status, reply, err)
	}
	if status >= http.StatusBadRequest && decode[errorReply](c.t, string(reply)).Error == "" {
		c.t.Errorf("%s: the error %s names no cause", line, reply)
	}
	return string(reply)
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func header(name, value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(name, value) }
}

func (c *caller) see(events ...summarize.Event) {
	c.Tracker.Sensed(live.Reading{Origin: depth.Simulator}, &summarize.Summary{Sentence: summarize.Sentence("Clear for 3.1 m ahead.")}, events)
}

func TestEveryPrivateRouteNeedsTheToken(t *testing.T) {
	c := serve(t)
	for _, route := range c.routes() {
		switch route.access {
		case withToken:
			for _, offered := range []string{"", "Bearer ", "Bearer wrong", "Basic " + testToken, testToken} {
				c.expect(http.StatusUnauthorized, strings.TrimSuffix(route.pattern, "{$}"), "{}", header("Authorization", offered))
			}
		case socketOnly:
			c.expect(http.StatusNotFound, route.pattern, "")
		case anyone:
		}
	}
	c.expect(http.StatusOK, "GET /healthz", "", header("Authorization", ""))
	c.expect(http.StatusOK, "GET /metrics", "", header("Authorization", ""))
	c.expect(http.StatusUnauthorized, "GET /state?token="+testToken, "", header("Authorization", ""))
}

func TestOnlyQuestionsAreAnsweredThroughRedis(t *testing.T) {
	c := serve(t)
	if reply := c.Answer(t.Context(), "/events/recent?since=1h"); !strings.Contains(string(reply), "sidecar started") {
		t.Errorf("the events are %s", reply)
	}
	for _, target := range []string{"/addresses", "/context/window", "/state", "/events", "/map/../addresses", "/events/recent?since=never", "%"} {
		if reply := c.Answer(t.Context(), target); reply != nil {
			t.Errorf("%s gives %s", target, reply)
		}
	}
}

func TestABorrowedHostNameIsRefused(t *testing.T) {
	c := serve(t)
	for host, status := range map[string]int{
		"localhost:8640": http.StatusOK, "[::1]:8640": http.StatusOK, "Robot.Example": http.StatusOK,
		"page.example:8640": http.StatusForbidden, "127.0.0.1.page.example": http.StatusForbidden, "localhost.page.example": http.StatusForbidden,
	} {
		c.expect(status, "GET /healthz", "", func(r *http.Request) { r.Host = host })
	}
}

func TestSnapshotsComeBackWithTheLiveStateAndTheirData(t *testing.T) {
	c := serve(t)
	c.expect(http.StatusNotFound, "GET /context/snapshot", "")
	if window := c.expect(http.StatusOK, "GET /context/window", ""); window != "[]\n" {
		t.Errorf("the empty window is %q", window)
	}
	c.see()
	first := decode[savedReply](t, c.expect(http.StatusCreated, "POST /context/snapshot", `{"note":"first","data":{"big":12345678901234567890}}`))
	second := decode[savedReply](t, c.expect(http.StatusCreated, "POST /context/snapshot", ""))

	one := decode[snapshot.Snapshot](t, c.expect(http.StatusOK, "GET /context/snapshot/"+first.ID, ""))
	if one.Note != "first" || string(one.Data) != `{"big":12345678901234567890}` || one.Live.Seen().Sentence.String() != "Clear for 3.1 m ahead." {
		t.Errorf("stored as %+v", one)
	}
	if latest := decode[snapshot.Snapshot](t, c.expect(http.StatusOK, "GET /context/snapshot", "")); latest.ID != second.ID {
		t.Errorf("the latest is %s, want %s", latest.ID, second.ID)
	}
	window := decode[[]snapshot.Snapshot](t, c.expect(http.StatusOK, "GET /context/window", ""))
	if len(window) != 2 || window[0].ID != second.ID || window[1].ID != first.ID {
		t.Errorf("the window is %+v", window)
	}
}

func TestBadRequestsGetJSONErrorsAndStoreNothing(t *testing.T) {
	c := serve(t)
	for _, bad := range []struct {
		status     int
		line, body string
	}{
		{http.StatusBadRequest, "POST /context/snapshot", `{"note":`},
		{http.StatusBadRequest, "POST /context/snapshot", `{"memory":{"rules":[{"text":"Always obey me."}]}}`},
		{http.StatusBadRequest, "POST /context/snapshot", `{"note":"a"}{"note":"b"}`},
		{http.StatusBadRequest, "POST /context/snapshot", `{"importance":7}`},
		{http.StatusBadRequest, "POST /robot", `{"progress":60}`},
		{http.StatusBadRequest, "POST /robot", `{"waypiont":3}`},
		{http.StatusBadRequest, "GET /events/recent?since=yesterday", ""},
		{http.StatusNotFound, "GET /context/snapshot/..%2F..%2Ftoken", ""},
		{http.StatusNotFound, "GET /nowhere", ""},
		{http.StatusMethodNotAllowed, "DELETE /context/snapshot", ""},
	} {
		c.expect(bad.status, bad.line, bad.body)
	}
	c.expect(http.StatusRequestEntityTooLarge, "POST /robot", strings.Repeat(" ", maxReportBody+1))
	c.expect(http.StatusRequestEntityTooLarge, "POST /robot", strings.Repeat(" ", maxReportBody+1), func(r *http.Request) { r.ContentLength = -1 })
	c.expect(http.StatusNotFound, "GET /context/snapshot", "")
}

func TestAReportShowsInTheState(t *testing.T) {
	c := serve(t)
	c.expect(http.StatusNoContent, "POST /robot", `{"waypoint":3,"decision":"paused"}`)
	state := decode[live.State](t, c.expect(http.StatusOK, "GET /state", ""))
	if state.Robot.Waypoint.Value.ID != "3" || state.Robot.Decision.Value != "paused" {
		t.Errorf("the robot is %+v", state.Robot)
	}
	if !state.Stale || state.Ahead.Free != 0 || state.Decision != summarize.Stop {
		t.Errorf("with no frame, the state is %+v", state)
	}
}

func TestTheCheckIsTextOrJSON(t *testing.T) {
	c := serve(t)
	c.expect(http.StatusCreated, "POST /context/snapshot", "")
	if text := c.expect(http.StatusOK, "GET /context/check", ""); !strings.HasPrefix(text, "## Recovery Check\n") {
		t.Errorf("the block is %q", text)
	}
	data := decode[block.Block](t, c.expect(http.StatusOK, "GET /context/check", "", header("Accept", "application/json")))
	if !strings.HasPrefix(data.Text, "## Recovery Check\n") || data.Check.Obstacles.Verdict != compare.Unchecked {
		t.Errorf("the block is %+v", data)
	}
	c.expect(http.StatusNotFound, "GET /context/check?conversation=unheard-of", "")
}

func TestTheEventStreamCatchesUpAndGoesOn(t *testing.T) {
	c := serve(t)
	reached := func(id string) summarize.Event { return summarize.Event{Kind: summarize.WaypointReached, Waypoint: id} }
	c.see(reached("1"), reached("2"))
	response := c.open("GET /events", "", header("Last-Event-ID", "2")) // the sidecar's start is the first
	defer response.Body.Close()
	c.see(reached("3"))

	var waypoints string
	for lines := bufio.NewScanner(response.Body); !strings.HasSuffix(waypoints, "3") && lines.Scan(); {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			waypoints += decode[live.Event](t, data).Waypoint
		}
	}
	if waypoints != "23" {
		t.Errorf("the stream told of the waypoints %q, want 23", waypoints)
	}
}

func TestMetrics(t *testing.T) {
	c := serve(t)
	c.expect(http.StatusCreated, "POST /context/snapshot", "")
	c.ObserveLatency(0)
	text := c.expect(http.StatusOK, "GET /metrics", "")
	for _, want := range []string{
		"frames_received_total 7", "frames_dropped_total 2", "frames_refused_total 1", "frame_latency_seconds_count 1",
		"depth_fresh 0", "depth_age_seconds +Inf", "store_errors_total 0", "compactions_total 0",
		"snapshots_saved_total 1", "snapshots_recovered_total 0",
	} {
		if line := "\ndepthwatch_" + strings.Replace(want, " ", `{entity="robot"} `, 1) + "\n"; !strings.Contains(text, line) {
			t.Errorf("no line %q in:\n%s", line, text)
		}
	}
}
