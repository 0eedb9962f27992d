package doctor

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A device is a node that a camera is read through.
type device struct {
	node string
	// Of a RealSense on USB: its link's speed in Mbit/s.
	megabits int
}

// realSenses lists the RealSense cameras on USB, in a Linux file system.
func realSenses(root fs.FS) (found []device) {
	folders, _ := fs.Glob(root, "sys/bus/usb/devices/*") // the pattern is well formed
	for _, folder := range folders {
		read := func(name string) string {
			text, _ := fs.ReadFile(root, path.Join(folder, name)) // an interface has no such files
			return strings.TrimSpace(string(text))
		}
		number := func(name string) int {
			n, _ := strconv.Atoi(read(name))
			return n
		}
		if strings.Contains(read("product"), "RealSense") {
			found = append(found, device{fmt.Sprintf("/dev/bus/usb/%03d/%03d", number("busnum"), number("devnum")), number("speed")})
		}
	}
	return found
}

func videoNodes(root fs.FS) (found []device) {
	nodes, _ := fs.Glob(root, "dev/video*") // the pattern is well formed
	for _, node := range nodes {
		found = append(found, device{node: "/" + node})
	}
	return found
}

// checkDevices looks at the nodes that a local camera needs, without opening one.
func (e *exam) checkDevices(kind string) {
	if runtime.GOOS == "linux" && (kind == "realsense" || kind == "gocv") {
		e.judgeDevices(kind, os.DirFS("/"), func(node string) bool { return unix.Access(node, unix.R_OK|unix.W_OK) == nil })
	}
}

func (e *exam) judgeDevices(kind string, root fs.FS, mayOpen func(node string) bool) {
	const (
		check = "devices"
		usb3  = 5000 // Mbit/s
	)
	devices := videoNodes(root)
	if kind == "realsense" {
		cameras := realSenses(root)
		if len(cameras) == 0 {
			e.note(check, "no RealSense is on USB", "check the cable; in a container, pass /dev/bus/usb and /dev/video* in")
			return
		}
		devices = append(cameras, devices...)
	}
	var shut []string
	for _, device := range devices {
		if !mayOpen(device.node) {
			shut = append(shut, device.node)
		}
		if device.megabits > 0 && device.megabits < usb3 {
			e.note(check, "the RealSense at "+device.node+" is on USB 2, which limits its sizes and rates", "use a USB 3 port and cable")
		}
	}
	switch {
	case len(devices) == 0:
		e.note(check, "there is no /dev/video device", "check the cable, unless the source is a file or a network pipeline")
	case len(shut) > 0:
		e.problem(check, "this user may not open "+strings.Join(shut, ", "),
			"run `sudo usermod -aG video,plugdev $USER` and log in again; a RealSense also needs librealsense's udev rules")
	default:
		e.ok(check, "this user may open all %d camera devices", len(devices))
	}
}
