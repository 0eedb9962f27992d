//go:build linux

package ros2_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// isolated runs a test where DDS can reach nothing but loopback, and with none of the user's settings.
func isolated(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	testenv.Isolated(t, "", func(t *testing.T) {
		for _, name := range []string{"CYCLONEDDS_URI", "ROS_DOMAIN_ID", "ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "FASTRTPS_DEFAULT_PROFILES_FILE"} {
			t.Setenv(name, "")
		}
		body(t)
	})
}

func run(t *testing.T, folder, program string, arguments ...string) {
	t.Helper()
	command := exec.Command(testenv.Program(t, program), arguments...)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// build returns the writer of a vendor, cyclone or fastdds.
func build(t *testing.T, vendor string) string {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	run(t, folder, "idlc", "ros.idl") // which also shows that Cyclone DDS is installed
	if vendor == "cyclone" {
		run(t, folder, "cc", "-o", "writer", "cyclone_writer.c", "ros.c", "-lddsc")
	} else if _, err := os.Stat("/usr/include/fastdds"); err != nil {
		t.Skip("libfastrtps-dev is not installed")
	} else {
		run(t, folder, "c++", "-o", "writer", "fastdds_writer.cpp", "-lfastrtps", "-lfastcdr")
	}
	return filepath.Join(folder, "writer")
}

type qos struct{ reliable, latched int }

var (
	bestEffort = qos{0, 0}
	reliable   = qos{1, 0}
	latched    = qos{1, 1}
)

// A node is a process that publishes.
type node struct {
	command *exec.Cmd
	mu      sync.Mutex
	input   io.Writer
	killed  chan struct{}
	workers sync.WaitGroup
	kill    func()
}

func startNode(t *testing.T, writer, domain string) *node {
	t.Helper()
	n := &node{command: exec.Command(writer, domain), killed: make(chan struct{})}
	n.command.Stderr, n.command.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	n.command.Env = []string{"PATH=" + os.Getenv("PATH")}
	n.input, _ = n.command.StdinPipe() // it has not started
	if err := n.command.Start(); err != nil {
		t.Fatal(err)
	}
	n.kill = sync.OnceFunc(func() {
		close(n.killed)
		_, _ = n.command.Process.Kill(), n.command.Wait() // with no goodbye
		n.workers.Wait()
	})
	t.Cleanup(n.kill)
	return n
}

func (n *node) publish(topic string, q qos, m fixture.Message) {
	data := m.CDR(binary.LittleEndian)
	n.mu.Lock()
	defer n.mu.Unlock()
	fmt.Fprintf(n.input, "rt%s %s_ %d %d %d\n", topic, strings.Replace(m.Type, "/", "::msg::dds_::", 1), q.reliable, q.latched, len(data))
	_, _ = n.input.Write(data) // it may have been killed
}

// every calls publish with the time as a stamp, until the node is killed.
func (n *node) every(interval time.Duration, publish func(stamp time.Duration)) {
	n.workers.Go(func() {
		ticks := time.NewTicker(interval)
		defer ticks.Stop()
		for {
			select {
			case <-ticks.C:
				publish(time.Duration(time.Now().UnixNano()))
			case <-n.killed:
				return
			}
		}
	})
}

// testFrame has the intrinsics that a CameraInfo gives it.
func testFrame(width, height int, seed uint64) *depth.Frame {
	f := livetest.Frame(width, height, seed)
	f.Intrinsics.Width, f.Intrinsics.Height = width, height
	return f
}

func image(f *depth.Frame) fixture.Message {
	m := fixture.Image("16UC1", 0, depth.Bytes(f.Pix))
	m.Fields[1], m.Fields[2], m.Fields[5] = uint32(f.Height), uint32(f.Width), uint32(2*f.Width)
	return m
}

// camera publishes a frame again and again, with its CameraInfo, in a namespace such as /camera/depth.
func (n *node) camera(namespace string, q qos, interval time.Duration, f *depth.Frame) {
	n.every(interval, func(stamp time.Duration) {
		n.publish(namespace+"/camera_info", q, fixture.CameraInfo("optical", f.Intrinsics).Stamped(stamp))
		n.publish(namespace+"/image_raw", q, image(f).Stamped(stamp))
	})
}
