//go:build linux && soak

package ros2_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// TestCost prints the sidecar's whole CPU time for each frame of a reliable Fast DDS camera at 30 fps.
func TestCost(t *testing.T) {
	isolated(t, func(t *testing.T) {
		writer := build(t, "fastdds")
		for i, size := range [][2]int{{424, 240}, {1280, 720}} {
			domain, user := strconv.Itoa(i), testenv.NewUser(t)
			camera := startNode(t, writer, domain)
			camera.camera("/camera/depth", reliable, time.Second/30, film(size[0], size[1], 0.5, 2)...)
			running := user.Sidecar("ros2:" + domain)
			time.Sleep(20 * time.Second)
			frames := testenv.Status[live.State](user).Health.Received
			if running.Stop(); frames == 0 {
				t.Fatal("no frame came")
			}
			camera.kill()
			t.Logf("%dx%d: %v for each of %d frames", size[0], size[1], (running.ProcessState.UserTime()+running.ProcessState.SystemTime())/time.Duration(frames), frames)
		}
	})
}
