package main

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/internal/liveview"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// awaitSensors waits until each sensor is in its condition, given as "name: condition".
func awaitSensors(t *testing.T, user *testenv.User, want ...string) (state live.State) {
	t.Helper()
	testenv.Eventually(t, "the sensors are "+strings.Join(want, ", "), func() bool {
		state = liveState(t, user)
		return slices.EqualFunc(state.Sensors, want, func(s live.Sensor, want string) bool { return s.Name+": "+string(s.Condition) == want })
	})
	return state
}

func TestEachSensorHasItsOwnAge(t *testing.T) {
	user := testenv.NewUser(t)
	user.Sidecar("nats", "--set", "sensors={rear-left: {source: nats, offset: {forward: -0.6, yaw: 180}}}")
	conn := robotsProgram(t, user)
	keepSending(t, conn, func() *nats.Msg { return wallMessage("frames.rear-left", 3000) })
	awaitSensors(t, user, "main: no frame yet", "rear-left: fresh")
	stop := keepSending(t, conn, func() *nats.Msg { return wallMessage("frames", 2000) })
	awaitSensors(t, user, "main: fresh", "rear-left: fresh")
	stop()
	if state := awaitSensors(t, user, "main: camera stale", "rear-left: fresh"); state.Stale || state.Sensors[0].Age <= state.Age {
		t.Errorf("the state is %+v", state)
	}
	testenv.Eventually(t, "status and doctor tell of both", func() bool {
		return lacks(user.Run("status"), "sensor main", "camera stale, seen", "sensor rear-left", `lag 0\.`) == "" &&
			lacks(user.Try("", "doctor").Stdout, "main: camera stale", "rear-left: ") == ""
	})
}

func TestALidarSeesTheWayWithoutTheCamera(t *testing.T) {
	user := testenv.NewUser(t)
	sidecar := user.Sidecar("nats", "--set", "sensors={lidar: {mount: {height: 0.2}, offset: {forward: -0.3}}}")
	keepSending(t, robotsProgram(t, user), func() *nats.Msg {
		ranges := make([]float32, 360)
		for i := range ranges {
			if ranges[i] = 3 + rand.Float32()/200; 170 < i && i < 190 {
				ranges[i] -= 1.7
			}
		}
		data, _ := binary.Append(nil, binary.LittleEndian, ranges)
		return &nats.Msg{Subject: "depthwatch.robot.frames.lidar", Header: nats.Header{"Angles": {"-3.14159,0.0174533"}, "Limits": {"0.1,12"}}, Data: data}
	})
	if state := awaitSensors(t, user, "main: no frame yet", "lidar: fresh"); math.Abs(state.Ahead.Free-1) > 0.1 {
		t.Errorf("with a box 1 m from the front edge, the way is %+v", state.Ahead)
	}
	request, _ := http.NewRequest(http.MethodGet, regexp.MustCompile(`http://\S+/`).FindString(sidecar.Printed())+"view/frame", nil)
	request.Header.Set("Authorization", "Bearer "+user.Token())
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var frame liveview.Frame
	if err := json.NewDecoder(response.Body).Decode(&frame); err != nil || frame.Image != "" || frame.Cells.Image == "" || len(frame.Told) == 0 {
		t.Errorf("the live view has %+v, or %v", frame, err)
	}
}

func TestPublishCarriesASensorWithASourceOfItsOwn(t *testing.T) {
	user := testenv.NewUser(t)
	user.Sidecar("nats", "--set", "sensors.rear.offset.yaw=180")
	user.Start("publish", "sim", "--set", "sensors.rear=sim")
	awaitSensors(t, user, "main: fresh", "rear: fresh")
}

func TestRecordingsOfTwoCamerasAreMerged(t *testing.T) {
	user := testenv.NewUser(t)
	for _, camera := range []string{"front", "back"} {
		folder := filepath.Join(user.Home, camera)
		if err := os.Mkdir(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		saveWall(t, folder, "1.png")
		saveWall(t, folder, "2.png")
	}
	args := []string{"front", wallIntrinsics, "--set", "sensors={rear: {source: back, offset: {yaw: 180}, camera: {intrinsics: '50,50,32,24'}}}"}
	var order []string
	for text := range strings.Lines(user.Run(append([]string{"summarize", "--json"}, args...)...)) {
		var line struct{ Sensor, File string }
		if err := json.Unmarshal([]byte(text), &line); err != nil {
			t.Fatal(err)
		}
		order = append(order, line.Sensor+"/"+filepath.Base(line.File))
	}
	if want := []string{"/1.png", "rear/1.png", "/2.png", "rear/2.png"}; !slices.Equal(order, want) {
		t.Errorf("the order is %q, want %q", order, want)
	}
	mentions(t, user.Try("", append([]string{"doctor"}, args...)...).Stdout, []string{"main: 64x48 at", "rear: 64x48 at", "with a lag of"}, nil)
}

func TestASensorThatCannotBeReadIsNamed(t *testing.T) {
	user := testenv.NewUser(t)
	wall := saveWall(t, user.Home, "wall.png")
	for mend, args := range map[string][]string{
		"give sensors.lidar.source":       {"run", "sim", "--set", "sensors.lidar.camera.topic=/scan"},
		"give sensors.lidar.camera.topic": {"summarize", wall, wallIntrinsics, "--set", "sensors.lidar.mount.height=0.2"},
		"sensors.rear: ":                  {"summarize", wall, wallIntrinsics, "--set", "sensors.rear=missing.bag"},
	} {
		if got := user.Try("", args...); got.Code == 0 || !strings.Contains(got.Stderr, mend) {
			t.Errorf("%q gives %+v, want the mend %q", args, got, mend)
		}
	}
}
