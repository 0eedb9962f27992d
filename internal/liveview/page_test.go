package liveview_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// markup would add an element to the page if it were not shown as text.
const markup = "<img id=planted>"

const (
	live  = `!seen("#alarm") && text("#condition") === "live" && !document.title.includes("STALE")`
	stale = `seen("#alarm") && document.title.includes("STALE") && text("#decision") === "unknown" &&
		text("#sentence") === "The way ahead is unknown." && all(".picture").every((p) => getComputedStyle(p, "::after").content === '"STALE"')`
)

// writeRoute returns the file of the simulated tour's route, and of further stops that make it twelve.
func writeRoute(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "route.csv")
	route := []byte("id,name,x,y\n1," + markup + ",0,0\n2,meteorite case,4,0\n3,fossil hall,9,0\n4,ocean room,9,4\ngift-shop,gift shop,0,4\n")
	for id := 6; id <= 12; id++ {
		route = fmt.Appendf(route, "%d,gallery %[1]d,%d,6\n", id, id-6)
	}
	if err := os.WriteFile(path, route, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func addressOf(sidecar *testenv.Process) string {
	return regexp.MustCompile(`Live view: (\S+/)`).FindStringSubmatch(sidecar.Printed())[1]
}

// One browser and one sidecar go through it all, as both are costly to start.
func TestPageInChromium(t *testing.T) {
	page, user := newBrowser(t), testenv.NewUser(t)
	sidecar := user.Sidecar("nats", "--route", writeRoute(t), "--set", "window=4")
	address := addressOf(sidecar)
	page.resize(1280, 1400, false)

	t.Log("without the token there is a page that takes it")
	page.open(address + "?token=wrong")
	page.await(`text("body").includes("depthwatch doctor")`, `!$("#map")`)
	page.screenshot("locked")
	page.complaints = nil
	page.evaluate(fmt.Sprintf(`$("#token").value = %q; $("button").click()`, user.Token()))

	t.Log("before the first frame only depth is missing")
	user.Run("report", "--waypoint", "2")
	page.await(stale, `text("#trouble").includes("no depth frame yet")`, `!$(".lost")`, `/Waypoint.* s ago/.test(text("#sources"))`,
		`text("#route [aria-current]").includes("meteorite")`, `$("#map .stop")`)

	t.Log("the agent's word is shown as such")
	testenv.Eventually(t, "the robot's word is old enough to give way", func() bool {
		user.Run("report", "--agent", "--waypoint", "4")
		time.Sleep(500 * time.Millisecond)
		return page.evaluate(`text("#route .claimed").includes("ocean")`).Bool()
	})
	page.want(`text("#route [aria-current]").includes("meteorite") && /Last reached 2 .* The agent says 4/.test(text("#position"))`)
	page.screenshot("no-frame-yet")

	t.Log("the frame, the map, the sentence, the ages and the events")
	// So slow a source stays fresh for 3 s, which leaves a loaded machine time to show it. It is paused and not
	// started again, which would repeat its first frames as a frozen camera does.
	publisher := user.Start("publish", "sim", "--set", "sim.rate=1")
	page.await(live, `$("#image").naturalWidth === 424`, `text("#legend").includes("obstacle")`, `text("#sentence").includes(" m ")`,
		`text("#stand-in").includes("simulator")`, `/Depth.* s ago.*Pose.* s ago/.test(text("#sources"))`,
		`/\d\d:\d\d:\d\d/.test(text("#events"))`, `/Next is .* m away/.test(text("#position"))`)
	for _, part := range []string{".around .cells", ".known .cells", ".trail", ".free", ".blind", ".gap", ".steer", ".obstacle", ".route", ".stop"} {
		page.await(fmt.Sprintf("$(%q)", "#map "+part))
	}

	t.Log("a camera that stops is stale")
	resume := publisher.Pause(t)
	page.await(stale, `text("#condition") === "camera stale"`)

	t.Log("the diff between any two snapshots")
	user.Run("pin", "Keep clear of "+markup)
	for _, decision := range []string{"take the ramp", "take the lift", markup} {
		user.Run("report", "--decision", decision)
		user.Run("snapshot", "save")
	}
	page.await(`$("#window").rows.length === 3`, `/lift.*planted/.test(text("#diff"))`, `!text("#diff").includes("ramp")`)
	page.evaluate(`$("#window tr:last-child [data-end=from]").focus(); document.activeElement.click()`)
	page.await(`/ramp.*planted/.test(text("#diff"))`, `!text("#diff").includes("lift")`)
	page.want(`document.activeElement === $("#window tr:last-child [data-end=from]")`)
	page.want(`all("#window [aria-pressed=true]").every((end) => text("#diff").includes(end.value))`)

	t.Log("the choice outlasts the window, and what a stale camera last saw is marked")
	resume()
	testenv.Eventually(t, "a snapshot is saved while depth is fresh", func() bool {
		page.await(live)
		user.Run("snapshot", "save", "--note", "while fresh")
		return gjson.Get(user.Run("snapshot", "show", "--json"), "live.condition").Str == "fresh"
	})
	resume = publisher.Pause(t)
	testenv.Eventually(t, "depth is stale", func() bool { return user.Try("", "status", "--exit-code").Code != 0 })
	user.Run("snapshot", "save", "--note", "while stale")
	page.await(`text("#window").includes("while stale")`, `text("#window-note").includes("has left the window")`, `/ramp.*planted/.test(text("#diff"))`)
	page.evaluate(`$("#window tr:nth-child(2) [data-end=from]").click(); $("#window tr [data-end=to]").click()`)
	page.await(`/while fresh.*while stale.*last seen/.test(text("#diff"))`)

	t.Log("a selection outlasts the ages around it")
	const rule = `all("#block span").find((line) => line.textContent.includes("Keep clear"))`
	selected := page.evaluate(`window.line = ` + rule + `.textContent; getSelection().setBaseAndExtent(` + rule + `.firstChild, 0, ` + rule + `.firstChild, 25); String(getSelection())`).String()
	page.await(rule + `.textContent !== window.line`)
	if got := page.evaluate(`String(getSelection())`).String(); got != selected || len(got) != 25 {
		t.Errorf("%q was selected, and now %q is", selected, got)
	}

	t.Log("the block is the agent's")
	ages := regexp.MustCompile(`[\d.]+ (s|min)\b`)
	testenv.Eventually(t, "the page shows the block", func() bool {
		shown, printed := page.evaluate(`text("#block")`).String(), user.Run("check")
		return ages.ReplaceAllString(strings.TrimSpace(shown), "") == ages.ReplaceAllString(strings.TrimSpace(printed), "")
	})
	page.screenshot("camera-stale")
	resume()
	page.await(live, `!$(".old-picture")`)
	page.screenshot("desktop")

	t.Log("outside text is text")
	page.await(fmt.Sprintf(`text("#route").includes(%q)`, markup), `text("#block").includes("planted")`, `!$("#planted")`)

	t.Log("it fits a phone")
	page.resize(360, 2400, true)
	page.await(live, `innerWidth === 360`, `document.documentElement.scrollWidth === 360`, `$("#map").clientWidth > 300`)
	page.want(`all("#route li").length === 12 && $("#route").scrollHeight <= $("#route").clientHeight`)
	page.screenshot("phone")

	t.Log("a sidecar that hangs or ends is stale")
	page.resize(360, 740, true)
	stopped := time.Now()
	resume = sidecar.Pause(t)
	page.await(stale, `text("#condition") === "no contact"`, `text("#block-note") === "out of date"`)
	resume()
	woke := time.Now()
	page.await(live, `/camera back after/.test(all("#events li").find((row) => row.textContent.includes("camera")).textContent)`)
	page.await(fmt.Sprintf(`all("#events li").some((row) => row.textContent.includes("camera stale") && Math.abs(Date.parse(row.firstChild.dateTime) - %d) < 3500 && Date.parse(row.firstChild.dateTime) < %d)`,
		stopped.UnixMilli(), woke.Add(-time.Second).UnixMilli()))

	t.Log("a hidden tab is paused, not stale")
	page.want(`Object.defineProperty(document, "hidden", {value: true, configurable: true}) && document.dispatchEvent(new Event("visibilitychange")) &&
		document.title.startsWith("paused") && delete document.hidden && document.dispatchEvent(new Event("visibilitychange"))`)
	page.await(live)
	sidecar.Stop()
	page.await(stale, `text("#trouble").includes("does not answer")`)
	page.screenshot("phone-sidecar-down")

	for _, url := range page.requests {
		if !strings.HasPrefix(url, address) && !strings.HasPrefix(url, "data:") {
			t.Errorf("the page asked for %s", url)
		}
	}
	if len(page.complaints) > 0 {
		t.Errorf("the browser complained:\n%s", strings.Join(page.complaints, "\n"))
	}
}
