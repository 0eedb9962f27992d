//go:build linux

package ros2_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// TestTheCommands runs the built doctor, and the sidecar on the sample file.
func TestTheCommands(t *testing.T) {
	isolated(t, func(t *testing.T) {
		robot, user := startNode(t, build(t, "fastdds"), "5"), testenv.NewUser(t)
		user.Env = append(user.Env, "ROS_DOMAIN_ID=5")

		robot.publish("/tf_static", latched, fixture.TF(fixture.Link{Parent: "base_link", Child: "camera", Pose: depth.Pose{Z: 1}}, fixture.Optical("camera", "optical")))
		robot.every(tenHertz, func(stamp time.Duration) {
			f := testFrame(160, 120, uint64(stamp))
			robot.publish("/tf", reliable, fixture.TF(fixture.Link{Parent: "odom", Child: "base_link"}).Stamped(stamp))
			robot.publish("/camera/depth/camera_info", reliable, fixture.CameraInfo("optical", f.Intrinsics).Stamped(stamp))
			robot.publish("/camera/depth/image_raw", reliable, fixture.Frame(f).Stamped(stamp))
		})
		report := user.Try("", "doctor", "ros2").Stdout
		for _, phrase := range []string{"160x120", "rmem_max", "domain 5, through Cyclone DDS", "depth from /camera/depth/image_raw (reliable)", "odometry from /tf", "the mount of"} {
			if !strings.Contains(report, phrase) {
				t.Errorf("doctor does not say %q:\n%s", phrase, report)
			}
		}

		sample, err := filepath.Abs("../../configs/realsense-ros2.yaml")
		if err != nil {
			t.Fatal(err)
		}
		sidecar := user.Sidecar("--config", sample)
		testenv.Eventually(t, "depth is fresh", func() bool { return strings.Contains(sidecar.Printed(), "state=fresh") })
		if code := sidecar.Stop(); code != 0 {
			t.Errorf("the sidecar ended with %d", code)
		}
	})
}
