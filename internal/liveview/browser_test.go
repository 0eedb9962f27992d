package liveview_test

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
// seen tells whether it is displayed.
func (b *browser) evaluate(expression string) gjson.Result {
	b.t.Helper()
	const helpers = `const $ = (s) => document.querySelector(s), text = (s) => $(s)?.textContent ?? "", seen = (s) => !!$(s)?.checkVisibility();`
	return b.call("Runtime.evaluate", `{"returnByValue":true,"expression":%s}`, quoted("{"+helpers+expression+"}")).Get("result.value")
}

// await waits until all the expressions hold at once.
func (b *browser) await(expressions ...string) {
	b.t.Helper()
	all := strings.Join(expressions, " && ")
	testenv.Eventually(b.t, all, func() bool {
		time.Sleep(50 * time.Millisecond) // leave the processor to the page
		return b.evaluate("!!(" + all + ")").Bool()
	})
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
