package rosbridge_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/ros"
)

func header(frame string, stamp time.Time) fields {
	return fields{"frame_id": frame, "stamp": fields{"secs": stamp.Unix(), "nsecs": stamp.Nanosecond()}}
}

func transform(parent, child string, stamp time.Time, x, z float64, q ...float64) fields {
	return fields{"transforms": []fields{{
		"header": header(parent, stamp), "child_frame_id": child,
		"transform": fields{"translation": fields{"x": x, "y": 0, "z": z}, "rotation": fields{"x": q[0], "y": q[1], "z": q[2], "w": q[3]}},
	}}}
}

func next(t *testing.T, source depth.LiveSource) depth.Reading {
	t.Helper()
	reading, err := source.Next(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

func TestTFPlacesTheRobotAndItsSensors(t *testing.T) {
	r, options := newRobot(t), depthOnly()
	options.Sensors = []ros.Sensor{{Name: "lidar", Topic: "/scan"}}
	source, _ := r.open(options)
	r.answerPings()
	nearly := cmpopts.EquateApprox(0, 1e-9)
	robotsClock := func() time.Time { return time.Now().Add(-1000 * time.Hour) }
	r.publish("/tf_static", transform("base_footprint", "camera", time.Unix(0, 0), 0.2, 1, -0.5, 0.5, -0.5, 0.5))
	r.publish("/tf_static", transform("base_footprint", "laser", time.Unix(0, 0), 0.1, 0.25, 0, 0, 1, 0))
	r.publish("/tf", transform("map", "odom", robotsClock().Add(time.Second), 5, 0, 0, 0, 0, 1))
	moment := robotsClock()
	r.publish("/tf", transform("odom", "base_footprint", moment, 2, 0, 0, 0, 0, 1))
	report := *next(t, source).Report
	if diff := cmp.Diff(depth.Report{Odom: &depth.Pose{X: 2}, Pose: &depth.Pose{X: 7}, Time: report.Time}, report, nearly); diff != "" {
		t.Error(diff)
	}

	time.Sleep(500 * time.Millisecond) // the camera's pipeline
	f := testFrame(64, 48, 1)
	image := imageMessage(f)
	image["header"] = header("camera", moment)
	r.publish(infoTopic, cameraInfo(f, "K"))
	r.publishCBOR(imageTopic, image)
	frame := next(t, source).Frame
	if diff := cmp.Diff(depth.Placement{Known: true, X: 0.2, Z: 1, FromFloor: true}, frame.Placement, nearly); diff != "" {
		t.Error(diff)
	}
	if apart := frame.Time.Sub(report.Time); apart.Abs() > frame.Lag/50 {
		t.Errorf("the frame is dated %s after the pose of its moment", apart)
	}

	r.publish("/scan", fields{"header": header("laser", robotsClock()), "angle_min": -1, "angle_increment": 0.5, "range_min": 0.1, "range_max": 9, "ranges": []any{2, nil}})
	scan := next(t, source).Scan
	want := depth.Placement{Known: true, X: 0.1, Z: 0.25, Yaw: 180, FromFloor: true}
	if scan.Sensor != "lidar" || scan.Ranges[0] != 2 || !math.IsNaN(float64(scan.Ranges[1])) || !cmp.Equal(want, scan.Placement, nearly) {
		t.Errorf("got %+v", scan)
	}
}

func TestALatchedMapPoseBesideOdometry(t *testing.T) {
	r := newRobot(t)
	source, _ := r.open(depthOnly())
	pose := fields{"pose": fields{"position": fields{"x": 1, "y": 2, "z": 0}, "orientation": fields{"w": 1}}}
	sent := time.Now()
	r.publish("/odom", fields{"header": header("odom", sent), "child_frame_id": "base_link", "pose": pose})
	r.publish("/amcl_pose", fields{"header": header("map", sent.Add(-40*time.Second)), "pose": pose})
	if odom, onMap := *next(t, source).Report, next(t, source).Report; odom.Odom == nil || odom.Pose != nil || onMap.Pose == nil || onMap.Time.Before(sent) {
		t.Errorf("got %+v and %+v", odom, onMap)
	}
}

func TestAnOrganisedCloudIsDepth(t *testing.T) {
	r, options := newRobot(t), depthOnly()
	options.Image = "/camera/depth/color/points"
	source, _ := r.open(options)
	parts := fixture.Cloud(fixture.Metres(0), false).Fields
	cloud := fields{
		"width": fixture.Width, "height": fixture.Height, "point_step": 16, "row_step": 16 * fixture.Width, "is_bigendian": false, "data": parts[len(parts)-2],
		"fields": []fields{{"name": "x", "offset": 0, "datatype": 7}, {"name": "y", "offset": 4, "datatype": 7}, {"name": "z", "offset": 8, "datatype": 7}},
	}
	for _, publish := range []func(string, any){r.publish, r.publishCBOR} {
		publish(options.Image, cloud)
		if f := next(t, source).Frame; !slices.Equal(f.Pix, fixture.Pixels(0)) || f.Intrinsics != fixture.Intrinsics() {
			t.Errorf("other pixels, or the intrinsics %+v", f.Intrinsics)
		}
	}
}

// askedFor returns the next request for a topic.
func (r *robot) askedFor(topic string) fields {
	for {
		if operation := r.subscription(); operation["topic"] == topic {
			return operation
		}
	}
}

func TestFramesOverTheServersLimitForCBORComeAsJSON(t *testing.T) {
	t.Parallel()
	r := newRobot(t)
	source, first := r.open(depthOnly())
	f := testFrame(64, 48, 1)
	r.publish(infoTopic, cameraInfo(f, "k"))
	if again := r.askedFor(imageTopic); again["compression"] != "none" || again["id"] != first[imageTopic]["id"] {
		t.Fatalf("after %v came %v", first[imageTopic], again)
	}
	r.send(fmt.Sprintf(`{"op":"fragment","id":0,"data":%q,"num":0,"total":1}`, r.json(imageTopic, imageMessage(f))))
	livetest.Expect(t, source, f)
	r.must(r.conn.CloseNow())
	if compression := r.accept(imageTopic)[imageTopic]["compression"]; compression != "none" {
		t.Errorf("the next connection asks for %v", compression)
	}
}

func TestACameraThatWasOnlyLateGoesBackToCBOR(t *testing.T) {
	t.Parallel()
	r := newRobot(t)
	r.open(depthOnly())
	r.askedFor(imageTopic)
	r.publish(imageTopic, imageMessage(testFrame(64, 48, 1)))
	if again := r.askedFor(imageTopic); again["compression"] != "cbor" {
		t.Errorf("got %v", again)
	}
}

func TestASilentCameraGetsANewConnection(t *testing.T) {
	t.Parallel()
	r := newRobot(t)
	source, _ := r.open(depthOnly())
	r.answerPings()
	livetest.Problem(t, source, "nothing comes on "+imageTopic)
	r.accept(imageTopic)
}

func TestAStatusOutlastsTheConnectionOfTheFrames(t *testing.T) {
	r := newRobot(t)
	source, _ := r.open(withRobot())
	r.down.Store(true)
	r.must(r.conn.CloseNow())
	livetest.Problem(t, source, "is rosbridge_websocket running?")
	r.publish("/status", fields{"nav_status": 603, "goal": fields{"name": "P5"}})
	if got := livetest.Report(t, source); got.Waypoint != "P5" {
		t.Errorf("got %+v", got)
	}

	r.down.Store(false)
	r.must(r.statusConn.CloseNow())
	r.acceptStatus()
}
