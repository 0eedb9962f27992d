package main

import (
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

func wantAnswer(t *testing.T, user *testenv.User, want string, args ...string) {
	t.Helper()
	testenv.Eventually(t, strings.Join(args, " ")+" says "+want, func() bool { return strings.Contains(user.Try("", args...).Stdout, want) })
}

func TestQuestionsAreAnsweredOnTheRobotAndThroughRedis(t *testing.T) {
	redis, robot, laptop := testenv.AnyRedis(t), testenv.NewUser(t), testenv.NewUser(t)
	robot.Env, laptop.Env = append(robot.Env, "DEPTHWATCH_REDIS="+redis.URL()), append(laptop.Env, "DEPTHWATCH_REDIS="+redis.URL())
	sidecar := robot.Sidecar("sim")
	for _, user := range []*testenv.User{robot, laptop} {
		wantAnswer(t, user, "Turning on the spot: yes", "look")
		wantAnswer(t, user, `"people": [`, "look", "--json")
		wantAnswer(t, user, "At -20°: free for", "look", "--bearing", "-20")
		wantAnswer(t, user, `"state": "open"`, "way", "Meteorite Case", "--json")
		wantAnswer(t, user, "The way to -40, 3 is", "way", "-40,3")
		wantAnswer(t, user, "Lasting changes found in the last 1 h", "changes")
		wantAnswer(t, user, "waypoint reached: 1", "events", "--near", "entrance")
		wantAnswer(t, user, "Drops found in the last 7 days", "events", "--about", "drops")
		wantAnswer(t, user, "Floor seen", "map")
		for _, args := range [][]string{{"way", "nowhere"}, {"way", "1e9,0"}, {"look", "--bearing", "NaN"}, {"changes", "--since", "0"}, {"events", "--near", "nowhere"}, {"events", "--about", "weather"}} {
			if got := user.Try("", args...); got.Code != exitUsage {
				t.Errorf("%q gives %+v", args, got)
			}
		}
	}

	testenv.Eventually(t, "the sidecar answers the laptop, and not Redis's copy", func() bool {
		var raster struct{ Trail [][2]float64 }
		return json.Unmarshal([]byte(laptop.Run("map", "--json")), &raster) == nil && len(raster.Trail) > 0
	})

	sidecar.Stop()
	for _, user := range []*testenv.User{robot, laptop} {
		wantAnswer(t, user, "is unknown: the sidecar is down", "way", "2")
		var bearing struct {
			Free  float64
			Until string
		}
		if err := json.Unmarshal([]byte(user.Run("look", "--bearing", "10", "--json")), &bearing); err != nil || bearing.Free != 0 || bearing.Until != "unknown" {
			t.Errorf("with the sidecar down, a look gives %+v, %v", bearing, err)
		}
		user.Run("map", "--png", filepath.Join(user.Home, "map.png"), "--export", filepath.Join(user.Home, "nav2"))
		picture, _ := os.ReadFile(filepath.Join(user.Home, "map.png"))
		image, _ := os.ReadFile(filepath.Join(user.Home, "nav2", "map.pgm"))
		if _, err := png.Decode(strings.NewReader(string(picture))); err != nil || !strings.Contains(string(image), "\xfe\xfe\xfe") {
			t.Errorf("the picture gives %v, and the export has %d bytes", err, len(image))
		}
	}

	// The next run has no frames, so what it knows is the last one's.
	robot.Sidecar("nats")
	wantAnswer(t, robot, "Floor seen", "map")
	wantAnswer(t, laptop, "no depth frame yet", "look")
	laptop.Run("map", "forget")
	for _, user := range []*testenv.User{robot, laptop} {
		if got := user.Try("", "map"); got.Code != exitFailure || !strings.Contains(got.Stderr, "no place has been seen yet") {
			t.Errorf("after map forget: %+v", got)
		}
	}
}
