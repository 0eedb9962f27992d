package liveview_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/journal"
	events "github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// logABusyDay leaves a blockage of 25 hours ago and one of 23, and after them 3,500 events of other kinds. It returns the log's path.
func logABusyDay(t *testing.T, user *testenv.User) string {
	t.Helper()
	options := snapshot.DefaultOptions()
	options.StateDir = user.StateDir
	store, err := snapshot.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	var day []events.LoggedEvent
	log := func(ago time.Duration, event summarize.Event) {
		event.Time = time.Now().Add(-ago)
		day = append(day, events.LoggedEvent{Version: 1, Event: events.Event{Event: event, Number: uint64(len(day) + 1)}, Stamp: clock.Stamp{Time: event.Time}})
	}
	log(25*time.Hour, summarize.Event{Kind: summarize.Blocked, Waypoint: "yesterday"})
	log(23*time.Hour, summarize.Event{Kind: summarize.Blocked, Waypoint: "morning"})
	log(22*time.Hour, summarize.Event{Kind: summarize.WaypointReached, Waypoint: "first"})
	for range 500 {
		log(time.Hour, summarize.Event{Kind: summarize.Appeared, Obstacle: summarize.Obstacle{Type: summarize.Object, PersonSized: true}})
		for range 3 {
			log(time.Hour, summarize.Event{Kind: summarize.Appeared, Obstacle: summarize.Obstacle{Type: summarize.Object}})
			log(time.Hour, summarize.Event{Kind: summarize.WaypointReached, Waypoint: "later"})
		}
	}
	if err := journal.Append(store, day); err != nil {
		t.Fatal(err)
	}
	return store.Folder().Path("events.jsonl")
}

func TestTheJournalReachesBackADayAndOutlastsARestart(t *testing.T) {
	page, user := newBrowser(t), testenv.NewUser(t)
	log := logABusyDay(t, user)
	// The page keeps one address, while each sidecar takes a free port.
	var serving atomic.Pointer[url.URL]
	front := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(serving.Load()) },
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
	t.Cleanup(front.Close)
	start := func() *testenv.Process {
		sidecar := user.Sidecar("sim", "--set", "sim.rate=1")
		address, err := url.Parse(addressOf(sidecar))
		if err != nil {
			t.Fatal(err)
		}
		serving.Store(address)
		return sidecar
	}
	const starts = `[...text("#events").matchAll(/sidecar started/g)].length`
	sidecar := start()
	page.resize(390, 844, true)
	page.open(front.URL + "/?token=" + user.Token())
	page.await(live, starts+` === 1`)
	page.want(`/blocked, near morning/.test(text("#events")) && text("#events").includes("reached: first") && !text("#events").includes("yesterday")`)

	t.Log("a restart is stale while it lasts, and then in the journal")
	sidecar.Stop()
	page.await(stale)
	sidecar = start()
	page.await(live, starts+` === 2`, `/sidecar started after \d.*sidecar stopped/.test(text("#events"))`)

	t.Log("so is one after a power cut, which loses the newest events and so uses their numbers again")
	kept, err := os.Stat(log)
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []string{"a", "b", "c", "d", "e", "f"} {
		user.Run("report", "--decision", "step "+step)
	}
	page.await(`text("#events").includes("step f")`)
	if err := sidecar.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	sidecar.Stop()
	if err := os.Truncate(log, kept.Size()); err != nil {
		t.Fatal(err)
	}
	start()
	page.await(live, `!text("#events").includes("step f")`, `text("#events").includes("near morning")`, starts+` >= 2`)
	page.evaluate(`$("#topics [value=stops]").click(); $("#happened").scrollIntoView()`)
	page.screenshot("phone-journal")

	t.Log("a page that stays open lets go of what is over a day old")
	page.evaluate(`const now = Date.now; Date.now = () => now() + 90 * 60e3`)
	page.await(`!text("#events").includes("near morning")`, `text("#events").includes("reached: first")`)
}
