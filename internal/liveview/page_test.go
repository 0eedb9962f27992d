package liveview_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// markup would add an element to the page if it were not shown as text.
const markup = "<img id=planted>"

const (
	live  = `!seen("#alarm") && text("#condition") === "live" && !document.title.includes("STALE")`
	stale = `seen("#alarm") && document.title.includes("STALE") && text("#decision") === "unknown" &&
		text("#sentence") === "The way ahead is unknown." && getComputedStyle($(".picture"), "::after").content === '"STALE"'`
)

func writeRoute(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "route.csv")
	route := "id,name,x,y\n1," + markup + ",0,0\n2,meteorite case,4,0\n3,fossil hall,9,0\n4,ocean room,9,4\n5,gift shop,0,4\n"
	if err := os.WriteFile(path, []byte(route), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// One browser and one sidecar go through it all, as both are costly to start.
func TestPageInChromium(t *testing.T) {
	page, user := newBrowser(t), testenv.NewUser(t)
	sidecar := user.Sidecar("nats", "--route", writeRoute(t))
	address := regexp.MustCompile(`Live view: (\S+/)`).FindStringSubmatch(sidecar.Printed())[1]
	// So slow a source stays fresh for 3 s, which leaves a loaded machine time to show it.
	publish := func() *testenv.Process { return user.Start("publish", "sim", "--set", "sim.rate=1") }
	page.resize(1280, 1400, false)

	t.Log("without the token there is no page")
	page.open(address + "?token=wrong")
	page.await(`text("body").includes("Bearer")`, `!$("#map")`)
	page.complaints = nil

	t.Log("before the first frame it is stale")
	page.open(address + "?token=" + user.Token())
	page.await(stale, `text("#trouble").includes("no depth frame yet")`)

	t.Log("the frame, the map, the sentence, the ages and the events")
	publisher := publish()
	page.await(live, `$("#image").naturalWidth === 424`, `text("#legend").includes("obstacle")`, `text("#sentence").includes(" m ")`,
		`text("#stand-in").includes("simulator")`, `/Depth.* s ago.*Pose.* s ago/.test(text("#sources"))`, `text("#events").includes(" ago")`)
	for _, part := range []string{".cells[data-class=floor][d^=M]", ".free", ".blind", ".gap", ".steer", ".obstacle", ".path", ".stop"} {
		page.await(fmt.Sprintf("$(%q)", "#map "+part))
	}

	t.Log("a camera that stops is stale")
	publisher.Stop()
	page.await(stale, `text("#condition") === "camera stale"`)

	t.Log("the diff between any two snapshots")
	user.Run("pin", "Keep clear of "+markup)
	for _, decision := range []string{"take the ramp", "take the lift", markup} {
		user.Run("report", "--decision", decision)
		user.Run("snapshot", "save")
	}
	page.await(`$("#window").rows.length === 3`, `/lift.*planted/.test(text("#diff"))`, `!text("#diff").includes("ramp")`)
	page.evaluate(`$("#window tr:last-child [data-end=from]").click()`)
	page.await(`/ramp.*planted/.test(text("#diff"))`, `!text("#diff").includes("lift")`)

	t.Log("the block is the agent's")
	ages := regexp.MustCompile(`[\d.]+ (s|min)\b`)
	testenv.Eventually(t, "the page shows the block", func() bool {
		shown, printed := page.evaluate(`text("#block")`).String(), user.Run("check")
		return ages.ReplaceAllString(strings.TrimSpace(shown), "") == ages.ReplaceAllString(strings.TrimSpace(printed), "")
	})
	page.screenshot("camera-stale")
	publish()
	page.await(live, `!$(".old-picture")`)
	page.screenshot("desktop")

	t.Log("outside text is text")
	page.await(fmt.Sprintf(`text("#route").includes(%q)`, markup), `text("#block").includes("planted")`, `!$("#planted")`)

	t.Log("it fits a phone")
	page.resize(360, 2400, true)
	page.await(live, `innerWidth === 360`, `document.documentElement.scrollWidth === 360`, `$("#map").clientWidth > 300`)
	page.screenshot("phone")

	t.Log("a sidecar that hangs or ends is stale")
	page.resize(360, 740, true)
	signal := func(signal syscall.Signal) {
		if err := sidecar.Process.Signal(signal); err != nil {
			t.Error(err)
		}
	}
	func() {
		signal(syscall.SIGSTOP)
		defer signal(syscall.SIGCONT)
		page.await(stale, `text("#condition") === "no contact"`, `text("#block-note") === "out of date"`)
	}()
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
