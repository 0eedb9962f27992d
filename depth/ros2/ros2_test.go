//go:build linux

package ros2_test

import (
	"context"
	"encoding/binary"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/ros"
	"github.com/depthwatch/depthwatch/depth/ros2"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

const tenHertz = 100 * time.Millisecond

func open(t *testing.T, domain string, options ros2.Options) depth.LiveSource {
	t.Helper()
	options.LibraryFile = os.Getenv("TEST_LIBDDSC") // to try another version
	return livetest.Opened(t)(ros2.Open(domain, options, depth.Calibration{}))
}

// await takes readings until each of the conditions has held for one.
func await(t *testing.T, source depth.LiveSource, conditions map[string]func(depth.Reading) bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for len(conditions) > 0 {
		reading, err := source.Next(ctx)
		for name, holds := range conditions {
			if err != nil {
				t.Fatalf("waiting for %s: %v; the health is %+v", name, err, source.Health())
			} else if holds(reading) {
				delete(conditions, name)
			}
		}
	}
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestARobotThatStartsLateAndIsKilledAndStartedAgain(t *testing.T) {
	isolated(t, func(t *testing.T) {
		for v, vendor := range []string{"cyclone", "fastdds"} {
			t.Run(vendor, func(t *testing.T) {
				writer := build(t, vendor)
				for i, name := range []string{"reliable", "best effort"} {
					t.Run(name, func(t *testing.T) {
						t.Parallel()
						// In its third life, the robot has the other QoS.
						kinds := []qos{reliable, bestEffort}
						checkLives(t, writer, strconv.Itoa(10+2*v+i), kinds[i], kinds[i], kinds[1-i])
					})
				}
			})
		}
	})
}

// sidecar runs `depthwatch run ros2` in a domain.
func sidecar(t *testing.T, domain string, variables ...string) *testenv.User {
	t.Helper()
	user := testenv.NewUser(t)
	user.Env = append(user.Env, variables...)
	user.Sidecar("ros2:" + domain)
	return user
}

// checkLives follows a robot both with a source, which shows the pixels, and with the built sidecar.
func checkLives(t *testing.T, writer, domain string, lives ...qos) {
	t.Helper()
	user := sidecar(t, domain)
	testenv.Await(user, "the sidecar sees nobody", func(s live.State) bool { return strings.Contains(s.Detail, "no DDS participant") })
	source := open(t, domain, ros2.DefaultOptions())
	for life, q := range lives {
		number := float64(life + 1)
		height, wall := 0.25*number, 4-number
		frames := film(212, 120, height, wall)
		base, driver := startNode(t, writer, domain), startNode(t, writer, domain)
		driver.publish("/tf_static", latched, fixture.TF(fixture.Optical("camera", "optical")))
		base.every(tenHertz, func(stamp time.Duration) {
			base.publish("/odom", q, fixture.Pose("nav_msgs/Odometry", depth.Pose{X: number}).Stamped(stamp))
		})
		driver.camera("/camera/depth", q, tenHertz, frames...)
		// Frames may outrun the mount. They are then seen from none, or from that of the last life.
		before := testenv.Status[live.State](user).Health.Received
		testenv.Await(user, "frames and odometry come", func(s live.State) bool { return s.Health.Received > before+5 && s.Pose.X == number })
		base.publish("/tf_static", latched, fixture.TF(fixture.Link{Parent: "base_link", Child: "camera", Pose: depth.Pose{X: 0.3, Z: height}}))
		await(t, source, map[string]func(depth.Reading) bool{
			"an exact frame, placed by both writers": func(r depth.Reading) bool {
				f := r.Frame
				return f != nil && slices.ContainsFunc(frames, func(sent *depth.Frame) bool { return livetest.Same(f, sent) }) &&
					near(f.Placement.Z, height) && near(f.Placement.Pitch, 0)
			},
			"odometry": func(r depth.Reading) bool { return r.Report != nil && near(r.Report.Odom.X, number) },
		})
		testenv.Await(user, "the sidecar has the wall, the mount and odometry", func(s live.State) bool {
			return !s.Stale && math.Abs(s.Ahead.Free-wall) < 0.2 && s.Floor.Confirmed && math.Abs(s.Floor.Height-height) < 0.05 && s.Pose.X == number
		})
		base.kill()
		driver.kill()
		if life == 0 {
			livetest.Problem(t, source, "/camera/depth/image_raw")
			testenv.Await(user, "depth is stale", func(s live.State) bool { return s.Stale && strings.Contains(s.Detail, "/camera/depth/image_raw") })
		}
	}
}

func TestReliableFramesStayFreshWithASmallReceiveBuffer(t *testing.T) {
	isolated(t, func(t *testing.T) {
		frames := film(848, 480, 0.5, 2)
		for i, vendor := range []string{"cyclone", "fastdds"} {
			t.Run(vendor, func(t *testing.T) {
				domain := strconv.Itoa(i)
				startNode(t, build(t, vendor), domain).camera("/camera/depth", reliable, time.Second/30, frames...)
				user := sidecar(t, domain, `CYCLONEDDS_URI=<Internal><SocketReceiveBufferSize max="100kB"/></Internal>`) // Linux doubles it
				checkStaysFresh(t, user, 2)
			})
		}
	})
}

// checkStaysFresh wants 5 s in which depth is always fresh and shows a wall. A pause of the machine stops the
// camera too, so staleness just after one starts the watch again. Any other fails the test.
func checkStaysFresh(t *testing.T, user *testenv.User, wall float64) {
	t.Helper()
	const watch, pause, aftermath = 5 * time.Second, 500 * time.Millisecond, 3 * time.Second
	var (
		frames        uint64
		oldest        clock.Age
		began, paused time.Time
	)
	asked := time.Now()
	last := testenv.Await(user, "depth stays fresh", func(s live.State) bool {
		if time.Since(asked) > pause {
			paused = time.Now()
		}
		asked = time.Now()
		switch {
		case s.Stale && (began.IsZero() || time.Since(paused) < aftermath):
			began = time.Time{}
			return false
		case s.Stale || math.Abs(s.Ahead.Free-wall) > 0.1:
			t.Fatalf("the state is %+v", s)
		case began.IsZero():
			began, frames, oldest = asked, s.Health.Received, 0
		}
		oldest = max(oldest, s.Age)
		time.Sleep(40 * time.Millisecond) // leave the processor to the camera
		return asked.Sub(began) >= watch
	})
	t.Logf("%d frames in %s; depth was at most %s old", last.Health.Received-frames, watch, oldest)
}

func TestADriverThatIsLateFromItsFirstFrame(t *testing.T) {
	isolated(t, func(t *testing.T) {
		const delay = 600 * time.Millisecond
		robot, f := startNode(t, build(t, "cyclone"), "0"), testFrame(64, 48, 1)
		robot.every(tenHertz, func(stamp time.Duration) {
			robot.publish("/depth/camera_info", reliable, fixture.CameraInfo("optical", f.Intrinsics).Stamped(stamp-delay))
			robot.publish("/depth/image_raw", reliable, fixture.Frame(f).Stamped(stamp-delay))
		})
		await(t, open(t, "0", ros2.DefaultOptions()), map[string]func(depth.Reading) bool{
			"a frame with its lag": func(r depth.Reading) bool { return r.Frame != nil && r.Frame.Lag > delay*9/10 },
		})
	})
}

func TestABigEndianRobot(t *testing.T) {
	isolated(t, func(t *testing.T) {
		robot := startNode(t, build(t, "fastdds"), "0")
		robot.order = binary.BigEndian
		robot.publish("/tf_static", latched, fixture.TF(fixture.Link{Parent: "base_link", Child: "camera", Pose: depth.Pose{Z: 0.5}}, fixture.Optical("camera", "optical")))
		robot.every(tenHertz, func(time.Duration) {
			robot.publish("/robot_pose", reliable, fixture.Pose(ros.Pose2DType, depth.Pose{X: 1.23}))
		})
		robot.camera("/camera/depth", reliable, tenHertz, film(212, 120, 0.5, 2)...)
		testenv.Await(sidecar(t, "0"), "the sidecar has the wall, the mount and the pose", func(s live.State) bool {
			return !s.Stale && math.Abs(s.Ahead.Free-2) < 0.1 && s.Floor.Confirmed && s.Pose.X == 1.23
		})
	})
}

func TestTopicsAreFoundAmongOthers(t *testing.T) {
	isolated(t, func(t *testing.T) {
		writer := build(t, "cyclone")
		f := testFrame(64, 48, 1)
		robot, localiser := startNode(t, writer, "0"), startNode(t, writer, "0")
		robot.camera("/depth_camera/depth", bestEffort, tenHertz, f)
		robot.publish("/tf_static", latched, fixture.TF(fixture.Link{Parent: "base_link", Child: "laser", Pose: depth.Pose{X: 0.25}}))
		localiser.publish("/amcl_pose", latched, fixture.Pose("geometry_msgs/PoseWithCovarianceStamped", depth.Pose{X: 7}).Stamped(time.Hour))
		robot.every(tenHertz, func(stamp time.Duration) {
			robot.publish("/depth_camera/image_raw", reliable, fixture.Depth("rgb8", 0))
			robot.publish("/depth_camera/ir/image_raw", reliable, fixture.Depth("16UC1", 0))
			robot.publish("/depth_camera/points", reliable, fixture.Cloud(fixture.Metres(0), false))
			robot.publish("/scan", bestEffort, fixture.Scan(1, 2).Stamped(stamp))
			robot.publish("/tf", reliable, fixture.TF(fixture.Link{Parent: "odom", Child: "base_link", Pose: depth.Pose{X: 3}}).Stamped(stamp))
			robot.publish("/tour", reliable, fixture.String(`{"stop": {"name": "fossil hall"}}`))
		})
		options := ros2.DefaultOptions()
		options.Sensors, options.Status = []ros.Sensor{{Name: "lidar", Topic: "/scan"}}, ros.Status{Topic: "/tour", Waypoint: "stop.name"}
		await(t, open(t, "", options), map[string]func(depth.Reading) bool{
			"the frame": func(r depth.Reading) bool { return r.Frame != nil && livetest.Same(r.Frame, f) },
			"the scan": func(r depth.Reading) bool {
				return r.Scan != nil && r.Scan.Sensor == "lidar" && r.Scan.Placement.X == 0.25
			},
			"odometry from tf":   func(r depth.Reading) bool { return r.Report != nil && r.Report.Odom != nil && r.Report.Odom.X == 3 },
			"the latched pose":   func(r depth.Reading) bool { return r.Report != nil && r.Report.Pose != nil && r.Report.Pose.X == 7 },
			"the robot's status": func(r depth.Reading) bool { return r.Report != nil && r.Report.Waypoint == "fossil hall" },
		})
	})
}

func TestSeveralCamerasAreListedAndACloudWillDo(t *testing.T) {
	isolated(t, func(t *testing.T) {
		writer := build(t, "cyclone")
		two, rear := startNode(t, writer, "1"), testFrame(64, 48, 2)
		two.camera("/front/depth", reliable, tenHertz, testFrame(64, 48, 1))
		two.camera("/rear/depth", reliable, tenHertz, rear)
		source := open(t, "1", ros2.DefaultOptions())
		livetest.Says(t, livetest.End(t, source), "ros2.image one of /front/depth/image_raw, /rear/depth/image_raw")
		options := ros2.DefaultOptions()
		options.Image = "rear/depth/image_raw"
		livetest.Expect(t, open(t, "1", options), rear)

		cloud := startNode(t, writer, "2")
		cloud.every(tenHertz, func(time.Duration) { cloud.publish("/points", bestEffort, fixture.Cloud(fixture.Metres(0), true)) })
		await(t, open(t, "2", ros2.DefaultOptions()), map[string]func(depth.Reading) bool{"the cloud": func(r depth.Reading) bool {
			return slices.Equal(r.Frame.Pix, fixture.Pixels(0)) && r.Frame.Intrinsics == fixture.Intrinsics()
		}})
	})
}

func TestTheVariablesThatConfineDiscovery(t *testing.T) {
	isolated(t, func(t *testing.T) {
		f := testFrame(64, 48, 1)
		startNode(t, build(t, "cyclone"), "42").camera("/depth", reliable, tenHertz, f)
		t.Setenv("ROS_DOMAIN_ID", "42")
		for name, value := range map[string]string{"ROS_LOCALHOST_ONLY": "1", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": "127.0.0.1;localhost"} {
			t.Run(name, func(t *testing.T) {
				t.Setenv(name, value)
				livetest.Expect(t, open(t, "", ros2.DefaultOptions()), f)
			})
		}
		t.Run("SYSTEM_DEFAULT", func(t *testing.T) {
			t.Setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SYSTEM_DEFAULT")
			t.Setenv("CYCLONEDDS_URI", `<Discovery><Peers><Peer address="127.0.0.1"/></Peers></Discovery>`)
			livetest.Expect(t, open(t, "", ros2.DefaultOptions()), f)
		})
		t.Setenv("CYCLONEDDS_URI", `<General><Interfaces><NetworkInterface name="absent0"/></Interfaces></General>`)
		livetest.Problem(t, open(t, "", ros2.DefaultOptions()), "check CYCLONEDDS_URI")
	})
}
