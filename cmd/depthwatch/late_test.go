package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

// sidecarsNATS lead to the user's sidecar.
func sidecarsNATS(t *testing.T, user *testenv.User) natsio.Options {
	t.Helper()
	store := storeOf(t, user)
	defer store.Close()
	var addresses client.Addresses
	testenv.Eventually(t, "the sidecar answers", func() bool {
		var err error
		addresses, err = client.New(store).Addresses(t.Context())
		return err == nil
	})
	return natsio.Options{URL: addresses.NATS, Token: addresses.NATSToken}
}

// howeverLate lets a test's only frame outlast a pause of the machine.
const howeverLate = "--set=nats.max_lag=0s"

// liveStateOnceSeen waits for the first frame, which may be stale by then.
func liveStateOnceSeen(t *testing.T, user *testenv.User) (state live.State) {
	t.Helper()
	testenv.Eventually(t, "a frame has come", func() bool {
		state = liveState(t, user)
		return state.Seen() != nil
	})
	return state
}

// robotsProgram connects to the user's sidecar as a publisher in any language would.
func robotsProgram(t *testing.T, user *testenv.User) *nats.Conn {
	t.Helper()
	options := sidecarsNATS(t, user)
	conn, err := nats.Connect(options.URL, nats.Token(options.Token), nats.Timeout(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

// wallMessage is a noisy frame of a wall, for one of the entity's subjects.
func wallMessage(subject string, millimetres uint16) *nats.Msg {
	pixels := make([]uint16, 64*48)
	for i := range pixels {
		pixels[i] = millimetres + rand.N[uint16](5)
	}
	header := nats.Header{"Width": {"64"}, "Height": {"48"}, "Intrinsics": {"50,50,32,24"}}
	return &nats.Msg{Subject: "depthwatch.robot." + subject, Header: header, Data: depth.Bytes(pixels)}
}

// keepSending publishes 20 messages a second until it is stopped or the test ends.
func keepSending(t *testing.T, conn *nats.Conn, next func() *nats.Msg) (stop func()) {
	done := make(chan struct{})
	var sender sync.WaitGroup
	sender.Go(func() {
		for tick := time.Tick(50 * time.Millisecond); ; {
			_ = conn.PublishMsg(next()) // what is lost shows in the state
			select {
			case <-tick:
			case <-done:
				return
			}
		}
	})
	stop = sync.OnceFunc(func() { close(done); sender.Wait() })
	t.Cleanup(stop)
	return stop
}

func TestWhatWaitedForAStoppedSidecarIsOld(t *testing.T) {
	const pause = 4 * time.Second
	for _, stamped := range []bool{false, true} {
		t.Run(fmt.Sprint("stamped: ", stamped), func(t *testing.T) {
			t.Parallel()
			user := testenv.NewUser(t)
			sidecar := user.Sidecar("nats")
			conn := robotsProgram(t, user)
			frame := func() *nats.Msg {
				message := wallMessage("frames", 2000)
				if stamped {
					message.Header.Set("Time", fmt.Sprintf("%f", depth.UnixTimeOf(time.Now())))
				}
				return message
			}
			stop := keepSending(t, conn, frame)
			awaitCondition(t, user, live.Fresh)

			resume := sidecar.Pause(t)
			time.Sleep(300 * time.Millisecond)
			stop()
			_ = conn.Publish("depthwatch.robot.robot", []byte(`{"waypoint": 3}`))
			time.Sleep(pause)
			resume()

			var state live.State
			testenv.Eventually(t, "the report has come", func() bool {
				if state = liveState(t, user); state.Condition == live.Fresh {
					t.Fatalf("on waking, the state is %+v", state)
				}
				return state.Robot.Waypoint != nil && state.Health.Refused > 0
			})
			if waypoint := state.Robot.Waypoint; waypoint.Confirms || waypoint.Age < clock.Age(pause) || state.Age < clock.Age(pause) {
				t.Errorf("the waypoint is %+v, and depth is %s old", waypoint, state.Age)
			}
			keepSending(t, conn, frame)
			awaitCondition(t, user, live.Fresh)
		})
	}
}

func TestAReportHasItsOwnTime(t *testing.T) {
	redis := "DEPTHWATCH_REDIS=" + testenv.AnyRedis(t).URL()
	robot, laptop := testenv.NewUser(t), testenv.NewUser(t)
	robot.Env, laptop.Env = append(robot.Env, redis), append(laptop.Env, redis)
	robot.Sidecar("nats")
	awaitCondition(t, laptop, live.NoFrameYet)
	// The robot's clock is a year behind.
	ago := func(d time.Duration) string {
		return strconv.FormatInt(time.Now().AddDate(-1, 0, 0).Add(-d).Unix(), 10)
	}
	for _, user := range []*testenv.User{robot, laptop} {
		user.Run("report", "--odom", "1.0,2,3,0.1,0.2,0.3", "--time", ago(0))
		user.Run("report", "--waypoint", "3", "--time", ago(30*time.Second))
		got := liveState(t, robot).Robot
		if got.Odom.Value != (depth.Pose{X: 1, Y: 2, Theta: 3, Z: 0.1, Pitch: 0.2, Roll: 0.3}) || got.Odom.Age > clock.Age(20*time.Second) {
			t.Errorf("odometry is %+v", got.Odom)
		}
		if got.Waypoint.Confirms || got.Waypoint.Age < clock.Age(20*time.Second) {
			t.Errorf("the waypoint is %+v", got.Waypoint)
		}
	}
}

func TestAReportShowsEverywhereAtOnce(t *testing.T) {
	user := testenv.NewUser(t)
	user.Sidecar("nats", howeverLate)
	conn := robotsProgram(t, user)
	user.Run("report", "--waypoint", "2")
	_ = conn.PublishMsg(wallMessage("frames", 2000)) // and no other
	liveStateOnceSeen(t, user)
	user.Run("report", "--waypoint", "3")
	state := liveState(t, user)
	if seen := state.Seen(); seen.Route.Waypoint != "3" || !strings.HasPrefix(seen.Sentence.String(), "At waypoint 3. ") || state.Robot.Waypoint.Value.ID != "3" {
		t.Errorf("the summary is %q on %+v, and the robot at %+v", seen.Sentence, seen.Route, state.Robot.Waypoint)
	}
}

func TestWithAFullDiskTheModelIsStillTold(t *testing.T) {
	shell := testenv.Program(t, "sh")
	user := hookUser(t)
	sidecar := user.Sidecar("sim")
	prompt := func() string {
		event, _ := json.Marshal(map[string]string{"hook_event_name": "UserPromptSubmit", "session_id": "a", "cwd": user.Home, "prompt": "Go on."})
		hook := user.Command("hook")
		full := exec.Command(shell, append([]string{"-c", `ulimit -f 0; exec "$@"`, "sh"}, hook.Args...)...)
		full.Env, full.Dir, full.Stdin = hook.Env, hook.Dir, strings.NewReader(string(event))
		answer, _ := full.Output() // the answer is all that counts
		return string(answer)
	}
	testenv.Eventually(t, "the model is told of the way", func() bool { return strings.Contains(prompt(), "seen ") })
	sidecar.Stop()
	if answer := prompt(); !strings.Contains(answer, "the sidecar is down") {
		t.Errorf("the answer is %s", answer)
	}
}
