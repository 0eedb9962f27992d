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
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// isolated runs a test where DDS can reach nothing but loopback, and with none of the user's settings.
func isolated(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	testenv.Binary(t) // while modules can still be downloaded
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
	order   binary.ByteOrder // only Fast DDS keeps to it
	mu      sync.Mutex
	input   io.Writer
	killed  chan struct{}
	workers sync.WaitGroup
	kill    func()
}

func startNode(t *testing.T, writer, domain string) *node {
	t.Helper()
	n := &node{command: exec.Command(writer, domain), order: binary.LittleEndian, killed: make(chan struct{})}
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
	data := m.CDR(n.order)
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

// film renders a second of a wall at a distance, from a level camera at a height.
func film(width, height int, above, distance float64) (frames []*depth.Frame) {
	renderer := sim.NewRenderer(sim.NewCamera(width, height, sim.Mount{Height: above}), 1)
	for range 30 {
		f := renderer.Render(sim.Room{Things: []sim.Thing{sim.Box(distance, 0, 1, 20, 3)}}, depth.Pose{}).Clone()
		f.Origin = depth.Camera
		frames = append(frames, f)
	}
	return frames
}

// camera publishes frames again and again, with their CameraInfo, in a namespace such as /camera/depth.
func (n *node) camera(namespace string, q qos, interval time.Duration, frames ...*depth.Frame) {
	count := 0
	n.every(interval, func(stamp time.Duration) {
		f := frames[count%len(frames)]
		count++
		n.publish(namespace+"/camera_info", q, fixture.CameraInfo("optical", f.Intrinsics).Stamped(stamp))
		n.publish(namespace+"/image_raw", q, fixture.Frame(f).Stamped(stamp))
	})
}
