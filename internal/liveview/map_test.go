package liveview_test

import (
	"errors"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// inspector collects, after every change of the page, what is wrong with its pictures and its layout.
const inspector = `
window.faults = new Set(); window.sentences = new Set(); window.alarms = 0;
const box = (e) => e.getBoundingClientRect();
const layout = () => all("section").map((s) => Math.round(box(s).top + scrollY)).join();
const first = layout();
let wasStale = false;
new MutationObserver(() => {
	if (layout() !== first) faults.add("the panels moved from " + first + " to " + layout());
	if (seen("#alarm") && !wasStale) alarms++;
	if (wasStale = seen("#alarm"), $(".old-picture")) return;
	const sentence = text("#sentence").toLowerCase();
	sentences.add(sentence);
	const things = sentence.match(/(person-sized )?(low obstacle|obstacle|wall|overhang|drop|something unknown) \d\.\d m/g) ?? [];
	const ending = /(\d\.\d m) ahead/.exec(sentence)?.[1];
	for (const picture of ["#map", "#image-labels"]) {
		const labels = all(picture + " .label text"), bounds = box($(picture)), bold = text(picture + " .ends-way");
		for (const thing of things) if (!labels.some((l) => l.textContent === thing)) faults.add(picture + " lacks " + thing + " of " + sentence);
		if (bold && !bold.endsWith(ending)) faults.add(picture + " ends the way at " + bold + " in " + sentence);
		labels.forEach((label, i) => {
			const a = box(label), pill = box(label.previousSibling);
			if (a.left < Math.max(bounds.left, pill.left) || a.right > Math.min(bounds.right, pill.right) || a.top < bounds.top || a.bottom > bounds.bottom) faults.add(label.textContent + " is cut off");
			if (labels.slice(0, i).map(box).some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)) faults.add(label.textContent + " overlaps");
		});
	}
}).observe(document.body, {subtree: true, childList: true, characterData: true, attributes: true});`

func (b *browser) wantNoFaults() {
	b.t.Helper()
	if faults := b.evaluate(`[...faults].slice(0, 5).join("\n")`).String(); faults != "" || len(b.complaints) > 0 {
		b.t.Error(faults, b.complaints)
	}
}

func openOnAPhone(t *testing.T, args ...string) (*browser, *testenv.User) {
	t.Helper()
	page, user := newBrowser(t), testenv.NewUser(t)
	page.resize(390, 844, true)
	page.call("Emulation.setTouchEmulationEnabled", `{"enabled":true}`)
	page.open(addressOf(user.Sidecar(args...)) + "?token=" + user.Token())
	page.await(live, `!$(".old-picture")`, `$("#map .known")`)
	page.evaluate(inspector)
	return page, user
}

func TestThePicturesOfARealBagShowTheSentence(t *testing.T) {
	page, _ := openOnAPhone(t, testenv.Data(t, "recordings", "sdk-bag-lab", "lab.bag"), "--loop")
	page.await(`$("#map .told")`)
	time.Sleep(3 * time.Second)
	page.screenshot("phone-lab")
	page.wantNoFaults()
}

func TestTheMapOnAPhone(t *testing.T) {
	page, user := openOnAPhone(t, "sim", "--set", "sim.rate=5", "--route", writeRoute(t))

	t.Log("the pictures show the sentence's frame, and nothing overlaps or jumps")
	page.await(`sentences.size >= 12`)
	page.screenshot("phone-robot")

	t.Log("a long round trip does not make it flash")
	page.call("Network.emulateNetworkConditions", `{"offline":false,"latency":450,"downloadThroughput":-1,"uploadThroughput":-1}`)
	page.evaluate(`alarms = 0`)
	time.Sleep(6 * time.Second)
	// A busy machine may be truly late. Even then the page turns stale twice, and after that once in 3 s at most.
	alarms := page.evaluate(`alarms`).Int()
	if t.Logf("it turned stale %d times in 6 s", alarms); alarms > 3 {
		t.Error("that is flashing")
	}
	page.await(live)
	page.call("Network.emulateNetworkConditions", `{"offline":false,"latency":0,"downloadThroughput":-1,"uploadThroughput":-1}`)
	page.wantNoFaults()

	t.Log("the journal tells why the robot stopped, and finds the place")
	const row = `all("#events li").find((row) => row.textContent.includes("paused for obstacle"))`
	page.evaluate(`$("#topics [value=stops]").click()`)
	page.await(row, `!all("#events li").some((row) => row.textContent.includes("waypoint reached"))`)
	page.evaluate(row + `.querySelector("button").click()`)
	page.await(`text("#map .found").includes("paused")`, `$("#views [value=floor]").ariaPressed === "true"`, `$("#map").getBoundingClientRect().top > 0`)
	page.want(`Math.abs($("#map .found circle").cx.baseVal.value - all("#map circle.route")[2].cx.baseVal.value) < 10`)
	page.screenshot("phone-found")

	t.Log("a finger pans it, and two zoom it")
	const stop, apart = `all("#map circle.route")[1].cx.baseVal.value`, `(all("#map circle.route")[2].cx.baseVal.value - all("#map circle.route")[1].cx.baseVal.value)`
	page.touch("#map", [4]float64{0, 0, 10, 0}) // from now on it holds still
	page.evaluate(`window.stop = ` + stop + `; window.apart = ` + apart)
	page.touch("#map", [4]float64{0, 0, 60, 20})
	page.await(`Math.abs(` + stop + ` - window.stop - 60) < 2`)
	page.touch("#map", [4]float64{-30, 0, -60, 0}, [4]float64{30, 0, 60, 0})
	page.await(`Math.abs(` + apart + ` / window.apart - 2) < 0.1`)

	t.Log("what is being read in the journal holds still")
	page.evaluate(`$("#topics [value=all]").click()`)
	for _, status := range []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"} {
		user.Run("report", "--decision", "step "+status)
	}
	page.await(`text("#events").includes("step l")`)
	const top = `Math.round(window.read.getBoundingClientRect().top - $("#events").getBoundingClientRect().top)`
	page.evaluate(`$("#events").scrollTop = 40; window.read = all("#events li")[4]; window.before = ` + top)
	user.Run("report", "--decision", "one more")
	page.await(`text("#events").includes("one more")`)
	page.want(`Math.abs(` + top + ` - window.before) <= 1 && $("#events").scrollTop > 40`)
}

func TestABlockageAndAChangeAreOnTheMap(t *testing.T) {
	page, user := newBrowser(t), testenv.NewUser(t)
	sidecar := user.Sidecar("nats", "--mount", "0.6,15")
	conn, err := natsio.Connect(natsio.Options{URL: regexp.MustCompile(`nats=(\S+)`).FindStringSubmatch(sidecar.Printed())[1], Token: user.Token()}, "robot")
	if err != nil {
		t.Fatal(err)
	}
	// The robot stands with its front at (0, 0), and things are put into its room.
	var things atomic.Pointer[[]sim.Thing]
	put := func(all ...sim.Thing) { things.Store(new(append(all, sim.Walls(-2, -3, 5, 3)...))) }
	put()
	var robot sync.WaitGroup
	t.Cleanup(func() { robot.Wait(); conn.Close() })
	robot.Go(func() {
		renderer := sim.NewRenderer(sim.NewCamera(424, 240, sim.Mount{Height: 0.6, Pitch: 15}), 1)
		for tick := time.Tick(time.Second / 10); t.Context().Err() == nil; <-tick {
			frame := renderer.Render(sim.Room{Things: *things.Load()}, depth.Pose{})
			if err := errors.Join(conn.PublishReport(depth.Report{Pose: &depth.Pose{X: -0.3}}), conn.PublishFrame(frame)); err != nil {
				t.Log(err) // the page shows what is lost
			}
		}
	})
	page.resize(1280, 1300, false)
	page.open(addressOf(sidecar) + "?token=" + user.Token())
	page.await(live, `$("#map .known")`)
	time.Sleep(3 * time.Second) // for the floor to be known as free

	crate := sim.Box(2.2, 1, 0.5, 0.5, 0.5)
	put(crate)
	page.await(`$("#map circle.appeared")`, `/appeared \d\d:\d\d/.test(text("#map .label.appeared"))`, `text("#events").includes("appeared")`)
	put(crate, sim.Box(0.4, 0, 0.3, 0.4, 0.8))
	page.await(`/blocked.*obstacle 0.4 m ahead/.test(text("#events .trouble"))`)
	put(crate)
	page.await(`/unblocked after \d/.test(text("#events"))`)
	page.screenshot("changed")
}
