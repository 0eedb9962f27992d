package liveview_test

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

var screenshots = flag.String("screenshots", "", "write what the browser shows into this `folder`")

// browser is one tab of a headless Chromium, driven through the DevTools protocol on a pair of pipes.
type browser struct {
	t        *testing.T
	to, from *os.File
	answers  *bufio.Reader
	calls    int
	session  string

	requests   []string // every URL that the page asked for
	complaints []string // exceptions, and breaches of the content security policy
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	program := testenv.Program(t, "chromium")
	// Chromium's children may write here a moment after its end, which t.TempDir would take for a failure.
	profile, err := os.MkdirTemp("", "chromium-") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	arguments := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--no-first-run", "--disable-gpu",
		"--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-dev-shm-usage", "--hide-scrollbars", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox")
	}
	b := &browser{t: t}
	var theirIn, theirOut *os.File
	if theirIn, b.to, err = os.Pipe(); err != nil {
		t.Fatal(err)
	}
	if b.from, theirOut, err = os.Pipe(); err != nil {
		t.Fatal(err)
	}
	defer theirIn.Close()
	defer theirOut.Close()
	chromium := exec.Command(program, append(arguments, "about:blank")...)
	chromium.ExtraFiles, chromium.SysProcAttr = []*os.File{theirIn, theirOut}, &syscall.SysProcAttr{Setpgid: true}
	chromium.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + profile, "TMPDIR=" + profile}
	if err := chromium.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-chromium.Process.Pid, syscall.SIGKILL)
		_ = chromium.Wait()
		b.to.Close()
		b.from.Close()
		os.RemoveAll(profile)
	})

	b.answers = bufio.NewReader(b.from)
	tab := b.call("Target.createTarget", `{"url":"about:blank"}`).Get("targetId")
	b.session = b.call("Target.attachToTarget", `{"flatten":true,"targetId":%s}`, tab.Raw).Get("sessionId").String()
	for _, domain := range []string{"Network", "Log", "Runtime"} {
		b.call(domain+".enable", "{}")
	}
	return b
}

// call returns a command's result, and notes the events that come before it.
func (b *browser) call(method, parameters string, values ...any) gjson.Result {
	b.t.Helper()
	b.calls++
	command, err := json.Marshal(struct {
		ID         int             `json:"id"`
		Session    string          `json:"sessionId,omitzero"`
		Method     string          `json:"method"`
		Parameters json.RawMessage `json:"params"`
	}{b.calls, b.session, method, fmt.Appendf(nil, parameters, values...)})
	if err == nil {
		_, err = b.to.Write(append(command, 0))
	}
	if err == nil {
		err = b.from.SetReadDeadline(time.Now().Add(3 * time.Minute))
	}
	for err == nil {
		var text string
		text, err = b.answers.ReadString(0)
		message := gjson.Parse(text)
		switch event := message.Get("method").String(); {
		case message.Get("error").Exists() && method != "Runtime.evaluate": // which fails between two pages
			b.t.Fatalf("%s: %s", method, text)
		case message.Get("id").Int() == int64(b.calls):
			return message.Get("result")
		case event == "Network.requestWillBeSent":
			b.requests = append(b.requests, message.Get("params.request.url").String())
		case event == "Runtime.exceptionThrown", message.Get("params.entry.source").String() == "security":
			b.complaints = append(b.complaints, text)
		}
	}
	b.t.Fatalf("%s: %v", method, err)
	return gjson.Result{}
}

func quoted(text string) []byte {
	encoded, _ := json.Marshal(text) // a string always encodes
	return encoded
}

func (b *browser) open(url string) {
	b.t.Helper()
	b.call("Page.navigate", `{"url":%s}`, quoted(url))
}

func (b *browser) resize(width, height int, phone bool) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", `{"width":%d,"height":%d,"deviceScaleFactor":1,"mobile":%t}`, width, height, phone)
}

// evaluate returns the value of an expression, in which $ finds an element, text gives its text, and
// seen tells whether it is displayed. all lists the elements that are.
func (b *browser) evaluate(expression string) gjson.Result {
	b.t.Helper()
	const helpers = `const $ = (s) => document.querySelector(s), text = (s) => $(s)?.textContent ?? "", seen = (s) => !!$(s)?.checkVisibility(),
		all = (s) => [...document.querySelectorAll(s)].filter((e) => e.checkVisibility());`
	return b.call("Runtime.evaluate", `{"returnByValue":true,"expression":%s}`, quoted("{"+helpers+expression+"}")).Get("result.value")
}

// await waits until all the expressions hold at once.
func (b *browser) await(expressions ...string) {
	b.t.Helper()
	all, held := strings.Join(expressions, " && "), false
	defer func() {
		if !held {
			b.t.Log("these do not hold:", slices.DeleteFunc(expressions, b.holds), b.complaints)
			b.screenshot("failure")
		}
	}()
	testenv.Eventually(b.t, all, func() bool {
		time.Sleep(50 * time.Millisecond) // leave the processor to the page
		held = b.holds(all)
		return held
	})
}

func (b *browser) holds(expression string) bool { return b.evaluate("!!(" + expression + ")").Bool() }

// want fails the test unless an expression holds now.
func (b *browser) want(expression string) {
	b.t.Helper()
	if !b.holds(expression) {
		b.t.Errorf("this does not hold: %s", expression)
	}
}

// touch moves fingers in a straight line, each from one point of an element to another, in pixels from its middle.
func (b *browser) touch(selector string, fingers ...[4]float64) {
	b.t.Helper()
	const steps = 4
	box := b.evaluate(fmt.Sprintf(`$(%q).scrollIntoView({block: "center"}); $(%[1]q).getBoundingClientRect().toJSON()`, selector))
	x, y := box.Get("x").Float()+box.Get("width").Float()/2, box.Get("y").Float()+box.Get("height").Float()/2
	for step := range steps + 1 {
		var points []string
		for id, f := range fingers {
			share := float64(step) / steps
			points = append(points, fmt.Sprintf(`{"id":%d,"x":%f,"y":%f}`, id, x+f[0]+share*(f[2]-f[0]), y+f[1]+share*(f[3]-f[1])))
		}
		b.call("Input.dispatchTouchEvent", `{"type":%q,"touchPoints":[%s]}`, [...]string{"touchStart", "touchMove"}[min(step, 1)], strings.Join(points, ","))
	}
	b.call("Input.dispatchTouchEvent", `{"type":"touchEnd","touchPoints":[]}`)
}

func (b *browser) screenshot(name string) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	var shot struct{ Data []byte }
	if err := json.Unmarshal([]byte(b.call("Page.captureScreenshot", "{}").Raw), &shot); err != nil {
		b.t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(*screenshots, name+".png"), shot.Data, 0o644); err != nil {
		b.t.Fatal(err)
	}
}
