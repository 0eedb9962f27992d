package recording_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/ros"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/summarize"
)

// TestADriveIntoTheBlindStretch has the built binary summarise bags, with no setting. In each the robot drives up to
// something that leaves the camera's view, so only the poses can tell how near it is.
func TestADriveIntoTheBlindStretch(t *testing.T) {
	const frames, front = 40, 0.3 // by default, the front edge is that far ahead of the base
	for name, c := range map[string]struct {
		things []sim.Thing // 2 m ahead
		left   float64     // metres, at the end
		until  summarize.Limit
		poses  func(n int, base depth.Pose) fixture.Bag
	}{
		"stairs down, with poses only in tf": {sim.Stairs(2, 0, 3, -0.17, 5), 0.10, summarize.UntilDrop, func(_ int, base depth.Pose) fixture.Bag {
			return fixture.Bag{on("/tf", fixture.TF(link("odom", "base_footprint", base)))}
		}},
		"one map pose beside live odometry": {[]sim.Thing{sim.Box(2, 0, 0.3, 0.4, 0.2)}, 0.13, summarize.UntilObstacle, func(n int, base depth.Pose) fixture.Bag {
			bag := fixture.Bag{on("/odom", fixture.Pose(ros.OdometryType, base))}
			if n == 0 {
				bag = append(bag, on("/amcl_pose", fixture.Pose(ros.PoseWithCovarianceStampedType, depth.Pose{X: 7, Y: 3, Theta: 1})))
			}
			return bag
		}},
	} {
		t.Run(name, func(t *testing.T) {
			camera := sim.NewCamera(424, 240, sim.Mount{Height: 1.1, Pitch: 25})
			renderer, room := sim.NewRenderer(camera, 1), sim.Room{Things: append(sim.Walls(-4, -3.5, 9, 3.5), c.things...)}
			bag := fixture.Bag{
				{Topic: "/camera/depth/camera_info", Time: epoch, Message: fixture.CameraInfo("optical", camera.Intrinsics)},
				{Topic: "/tf_static", Time: epoch, Message: fixture.TF(
					link("base_footprint", "base_link", depth.Pose{}), link("base_link", "camera", depth.Pose{X: front, Z: 1.1, Pitch: 25 * degrees}), fixture.Optical("camera", "optical"))},
			}
			for n := range frames {
				at, x := epoch+time.Duration(n)*tick, (2-c.left)*float64(n)/(frames-1)
				for _, e := range append(c.poses(n, depth.Pose{X: x - front}), on(depthTopic, fixture.Frame(renderer.Render(room, depth.Pose{X: x})))) {
					bag = append(bag, fixture.Entry{Topic: e.Topic, Time: at, Message: e.Stamped(at)})
				}
			}
			user := testenv.NewUser(t)
			if err := os.WriteFile(filepath.Join(user.Home, "drive.mcap"), bag.MCAP(""), 0o600); err != nil {
				t.Fatal(err)
			}
			var last summarize.Summary
			for line := range strings.Lines(user.Run("summarize", "--json", "drive.mcap")) {
				last = summarize.Summary{}
				if err := json.Unmarshal([]byte(line), &last); err != nil || slices.ContainsFunc(last.Obstacles, func(o summarize.Obstacle) bool { return o.Motion != "" }) {
					t.Fatalf("a still thing moves, or %v: %s", err, line)
				}
			}
			if t.Log(last.Ahead); last.Ahead.Until != c.until || math.Abs(last.Ahead.Free-c.left) > 0.03 {
				t.Errorf("the way is %+v, want %g m to the %s", last.Ahead, c.left, c.until)
			}
		})
	}
}
