package doctor

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/summarize"
)

// told returns what a check found, a line for each finding.
func told(check func(*exam)) string {
	var lines strings.Builder
	e := &exam{Options: Options{Tell: func(f Finding) { lines.WriteString(string(f.Verdict) + ": " + f.Text + " -> " + f.Mend + "\n") }}}
	e.spec.Settings = configs.Defaults()
	check(e)
	return lines.String()
}

func TestDevices(t *testing.T) {
	onUSB2 := fstest.MapFS{
		"sys/bus/usb/devices/1-2/product": {Data: []byte("Intel(R) RealSense(TM) Depth Camera 435\n")},
		"sys/bus/usb/devices/1-2/busnum":  {Data: []byte("1\n")},
		"sys/bus/usb/devices/1-2/devnum":  {Data: []byte("14\n")},
		"sys/bus/usb/devices/1-2/speed":   {Data: []byte("480\n")},
		"sys/bus/usb/devices/1-3/product": {Data: []byte("Keyboard\n")},
		"dev/video0":                      {},
	}
	for _, c := range []struct {
		kind    string
		root    fstest.MapFS
		mayOpen bool
		want    string
	}{
		{"realsense", nil, true, "note: no RealSense is on USB"},
		{"realsense", onUSB2, true, "note: the RealSense at /dev/bus/usb/001/014 is on USB 2"},
		{"realsense", onUSB2, false, "problem: this user may not open /dev/bus/usb/001/014, /dev/video0 -> run `sudo usermod"},
		{"gocv", onUSB2, true, "ok: this user may open all 1"},
		{"gocv", nil, true, "note: there is no /dev/video"},
	} {
		got := told(func(e *exam) { e.judgeDevices(c.kind, c.root, func(string) bool { return c.mayOpen }) })
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.kind, got, c.want)
		}
	}
}

func TestTheFloorAgainstTheMount(t *testing.T) {
	fitted := summarize.Floor{Source: summarize.FloorFitted, Height: 0.63, Pitch: 19.6, Roll: 10.3}
	stray := summarize.Floor{Source: summarize.FloorFitted, Height: 0.2, Pitch: 3}
	none, confirmed := summarize.Floor{Source: summarize.FloorNone}, fitted
	confirmed.Confirmed = true
	const lines = "mount:\n  height: 0.63\n  pitch: 19.6\n  roll: 10.3\n"
	for _, c := range []struct {
		mount       summarize.Mount
		floors      []summarize.Floor
		begins, end string
	}{
		{summarize.Mount{}, []summarize.Floor{fitted, stray, fitted, none}, "note", lines},
		{summarize.Mount{}, []summarize.Floor{fitted, confirmed}, "ok", "by driving onto it -> \n"},
		{summarize.Mount{Height: 0.6, Pitch: 20, Roll: -10}, []summarize.Floor{fitted}, "problem", lines},
		{summarize.Mount{Height: 0.6, Pitch: 20, Roll: 10}, []summarize.Floor{fitted}, "ok", "as the mount says -> \n"},
		{summarize.Mount{}, []summarize.Floor{none, stray, none}, "problem", "--mount height,pitch[,roll]\n"},
		{summarize.Mount{Height: 1, Pitch: -40}, []summarize.Floor{none}, "note", "--depth-unit\n"},
	} {
		got := told(func(e *exam) {
			e.spec.Settings.Summary.Mount = c.mount
			e.judgeFloor(c.floors)
		})
		if !strings.HasPrefix(got, c.begins) || !strings.HasSuffix(got, c.end) {
			t.Errorf("the mount %v and the floors %v give %q", c.mount, c.floors, got)
		}
	}
}
