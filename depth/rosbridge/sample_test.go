package rosbridge_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

// TestAndroidBotSample runs the built sidecar on the sample file, against a robot that speaks as that one does.
func TestAndroidBotSample(t *testing.T) {
	r, user := newRobot(t), testenv.NewUser(t)
	sample, err := filepath.Abs("../../configs/android-bot.yaml")
	r.must(err)
	if result := user.Try("", "run", r.url, "--config", sample); result.Code == 0 || !strings.Contains(result.Stderr, "--mount") {
		t.Errorf("without a mount: %+v", result)
	}

	user.Sidecar(r.url, "--config", sample, "--mount", "0.3,-80")
	subscriptions := r.accept("/upcamera/depth/image_raw")
	r.acceptStatus()
	r.answerPings()
	if throttle := subscriptions["/upcamera/depth/image_raw"]["throttle_rate"]; throttle != 500.0 {
		t.Errorf("the throttle is %v, want 500", throttle)
	}
	seed := uint64(0)
	for _, step := range []struct {
		code         int
		goal, status string
	}{{603, "fossil hall", "At waypoint fossil hall"}, {601, "P5", "moving (goal: P5)"}} {
		testenv.Eventually(t, "the status says "+step.status, func() bool {
			seed++
			f := testFrame(160, 120, seed)
			r.publish("/upcamera/depth/camera_info", cameraInfo(f, "K"))
			r.publish("/robot_pose", fields{"x": 1.5, "y": 2, "theta": 0})
			r.publish("/robot_status", fields{"battery": 87, "nav_status": step.code, "current_goal_name": step.goal})
			r.publish("/upcamera/depth/image_raw", imageMessage(f))
			status := user.Run("status", "--config", sample)
			return strings.Contains(status, "android_bot") && strings.Contains(status, step.status)
		})
	}
}
