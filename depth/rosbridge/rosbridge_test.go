package rosbridge_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/ros"
	"github.com/depthwatch/depthwatch/depth/rosbridge"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

const imageTopic, infoTopic = "/depth/image_raw", "/depth/camera_info"

// depthOnly takes frames however late, so that a test's only one outlasts a pause of the machine.
func depthOnly() rosbridge.Options {
	options := rosbridge.DefaultOptions()
	options.Image, options.MaxLag = imageTopic, time.Hour
	return options
}

func withRobot() rosbridge.Options {
	options := depthOnly()
	options.Pose = "/pose"
	options.Status = rosbridge.Status{
		Topic: "/status", Waypoint: "goal.name", Status: "nav_status", Progress: "legs.1", Decision: "why",
		Names: map[string]string{"601": "moving", "603": "arrived"}, Arrived: []string{"arrived"},
	}
	return options
}

func TestSubscriptions(t *testing.T) {
	options := withRobot()
	options.Image, options.Throttle = imageTopic+"/compressedDepth", 500*time.Millisecond
	options.Sensors = []ros.Sensor{{Name: "lidar", Topic: "/scan"}}
	_, subscriptions := newRobot(t).open(options)
	for topic, want := range map[string]string{
		options.Image: "500 cbor 1", "/scan": "100 cbor 1", infoTopic: "1000 none 1", "/pose": "50 none 1", "/odom": "50 none 1",
		"/status": "0 none 100", "/tf": "0 none 100", "/tf_static": "0 none 100",
	} {
		if got := fmt.Sprint(subscriptions[topic]["throttle_rate"], " ", subscriptions[topic]["compression"], " ", subscriptions[topic]["queue_length"]); got != want {
			t.Errorf("%s has the throttle, compression and queue %s, want %s", topic, got, want)
		}
	}
}

func compressedDepth(t *testing.T, f *depth.Frame) fields {
	picture := image.NewGray16(image.Rect(0, 0, f.Width, f.Height))
	for i, value := range f.Pix {
		picture.SetGray16(i%f.Width, i/f.Width, color.Gray16{Y: value})
	}
	data := bytes.NewBuffer(make([]byte, 12))
	if err := png.Encode(data, picture); err != nil {
		t.Fatal(err)
	}
	return fields{"format": "16UC1; compressedDepth png", "data": data.Bytes()}
}

func TestFramesAreExactInEveryForm(t *testing.T) {
	r := newRobot(t)
	source, _ := r.open(depthOnly())
	r.answerPings()
	forms := map[string]func(*depth.Frame){
		"JSON":            func(f *depth.Frame) { r.publish(imageTopic, imageMessage(f)) },
		"CBOR":            func(f *depth.Frame) { r.publishCBOR(imageTopic, imageMessage(f)) },
		"JSON compressed": func(f *depth.Frame) { r.publish(imageTopic, compressedDepth(t, f)) },
		"CBOR compressed": func(f *depth.Frame) { r.publishCBOR(imageTopic, compressedDepth(t, f)) },
		"escaped slashes": func(f *depth.Frame) { r.send(strings.ReplaceAll(r.json(imageTopic, imageMessage(f)), "/", `\/`)) },
		"list of numbers": func(f *depth.Frame) {
			message := imageMessage(f)
			message["data"] = json.RawMessage(strings.ReplaceAll(fmt.Sprint(message["data"]), " ", ", "))
			r.publish(imageTopic, message)
		},
		"fragments": func(f *depth.Frame) {
			parts := slices.Collect(slices.Chunk([]byte(r.json(imageTopic, imageMessage(f))), 50000))
			for i, part := range parts {
				r.send(fmt.Sprintf(`{"op":"fragment","id":0,"data":%q,"num":%d,"total":%d.37}`, part, i, len(parts)))
				r.send(`{"op":"fragment","id":"other","data":"{","num":0,"total":2}`)
			}
		},
	}
	seed := uint64(0)
	for name, send := range forms {
		t.Log(name)
		seed++
		f := testFrame(424+int(seed), 240, seed)
		if seed%2 == 0 {
			r.publish(infoTopic, cameraInfo(f, "K"))
		} else {
			r.publishCBOR(infoTopic, cameraInfo(f, "k"))
		}
		send(f)
		livetest.Expect(t, source, f)
	}
}

func TestBadFramesAreRefusedByName(t *testing.T) {
	r := newRobot(t)
	source, _ := r.open(depthOnly())
	r.answerPings()
	f := testFrame(64, 48, 1)
	r.publish(imageTopic, imageMessage(f))
	livetest.Problem(t, source, "nothing has come on "+infoTopic)
	r.publish(infoTopic, cameraInfo(f, "k"))
	for problem, change := range map[string]fields{
		`the encoding is "bgr8"`:   {"encoding": "bgr8"},
		"65535x65535 is refused":   {"width": 65535, "height": 65535},
		"do not fill":              {"data": []byte("short")},
		"illegal base64":           {"data": "not base64!"},
		"intrinsics are for 64x48": {"width": 32, "step": 64},
		"not a topic of Image":     {"encoding": nil},
	} {
		message := imageMessage(f)
		maps.Copy(message, change)
		r.publish(imageTopic, message)
		livetest.Problem(t, source, problem)
	}
	r.send("<html>")
	livetest.Problem(t, source, "unreadable")
	if source.Health().Received > 0 {
		t.Errorf("a frame passed: %+v", source.Health())
	}
	r.publish(imageTopic, imageMessage(f))
	livetest.Expect(t, source, f)
}

func TestReports(t *testing.T) {
	r := newRobot(t)
	source, _ := r.open(withRobot())
	r.answerPings()
	pose := fields{"position": fields{"x": 1, "y": -2.5, "z": 0}, "orientation": fields{"x": 0, "y": 0, "z": math.Sin(0.25), "w": math.Cos(0.25)}}
	placed := depth.Report{Pose: &depth.Pose{X: 1, Y: -2.5, Theta: 0.5}}
	status := func(code int, goal, progress any) fields {
		return fields{"nav_status": code, "goal": fields{"name": goal}, "legs": []any{0, progress}, "why": ""}
	}
	for _, publish := range []func(string, any){r.publish, r.publishCBOR} {
		for _, test := range []struct {
			topic   string
			message fields
			want    depth.Report // zero for none
		}{
			{"/pose", fields{"x": 1, "y": -2.5, "theta": 0.5}, placed},
			{"/pose", fields{"x": nil, "y": 0, "theta": 0}, depth.Report{}},
			{"/pose", fields{"linear": fields{"x": 1}}, depth.Report{}},
			{"/pose", fields{"x": 1e300, "y": 0, "theta": 0}, depth.Report{}},
			{"/pose", pose, placed},
			{"/pose", fields{"header": fields{}, "pose": pose}, placed},
			{"/pose", fields{"pose": fields{"pose": pose, "covariance": make([]float64, 36)}}, placed},
			{"/pose", fields{"pose": fields{"pose": pose}, "twist": fields{}}, depth.Report{Odom: placed.Pose}},
			{"/pose", fields{"header": fields{"frame_id": "map"}, "pose": fields{"pose": pose}, "twist": fields{}}, placed},
			{"/pose", fields{"position": fields{"x": nil, "y": nil, "z": 0}, "orientation": fields{"w": 1}}, depth.Report{}},
			{"/other", pose, depth.Report{}},
			{"/status", status(601, "P5", 0.5), depth.Report{Status: "moving (goal: P5)", Progress: new(0.5)}},
			{"/status", status(603, "P5", 1), depth.Report{Status: "arrived", Waypoint: "P5", Progress: new(1.0)}},
			{"/status", status(603, 3, 60), depth.Report{Status: "arrived", Waypoint: "3"}},
			{"/status", fields{"battery": 87}, depth.Report{}},
			{"/status", status(699, "", 0), depth.Report{Status: "699", Progress: new(0.0)}},
		} {
			if publish(test.topic, test.message); test.want == (depth.Report{}) {
				continue // a report of it would be taken for the next
			}
			if diff := cmp.Diff(test.want, livetest.Report(t, source), cmpopts.EquateApprox(0, 1e-12)); diff != "" {
				t.Errorf("%v:\n%s", test.message, diff)
			}
		}
	}
}

func TestServerIsKilledAndRestarted(t *testing.T) {
	r := newRobot(t)
	source, _ := r.open(depthOnly())
	before, after := testFrame(64, 48, 1), testFrame(64, 48, 2)
	r.publish(infoTopic, cameraInfo(before, "k"))
	r.publish(imageTopic, imageMessage(before))
	livetest.Expect(t, source, before)

	r.down.Store(true)
	r.must(r.conn.CloseNow())
	livetest.Problem(t, source, "is rosbridge_websocket running?")
	r.down.Store(false)
	r.accept(imageTopic)
	r.publish(imageTopic, imageMessage(after))
	livetest.Expect(t, source, after)
	if health := source.Health(); health != (depth.Health{Received: 2, Lag: health.Lag}) {
		t.Errorf("health is %+v", health)
	}
}

func TestFloodLeavesTheNewestFrame(t *testing.T) {
	const count = 200
	r := newRobot(t)
	source, _ := r.open(depthOnly())
	r.answerPings()
	f := testFrame(160, 120, 1)
	r.publish(infoTopic, cameraInfo(f, "k"))
	for i := range count {
		f.Pix[0] = uint16(i)
		r.publishCBOR(imageTopic, imageMessage(f))
	}
	testenv.Eventually(t, "every frame is counted", func() bool { return source.Health().Received == count })
	livetest.Expect(t, source, f)
}

func TestOptionsAndURL(t *testing.T) {
	for key, change := range map[string]func(*rosbridge.Options){
		"not depth":                func(o *rosbridge.Options) { o.Image = "/upcamera/ir/image" },
		"rosbridge.image":          func(o *rosbridge.Options) { o.Image = "" },
		"rosbridge.encoding":       func(o *rosbridge.Options) { o.Encoding = "png" },
		"rosbridge.throttle":       func(o *rosbridge.Options) { o.Throttle = time.Minute },
		"rosbridge.status needs":   func(o *rosbridge.Options) { o.Status.Topic = "" },
		"rosbridge.status.arrived": func(o *rosbridge.Options) { o.Status.Status = "" },
	} {
		options := withRobot()
		change(&options)
		livetest.Says(t, options.Validate(), key)
	}

	r := newRobot(t)
	r.down.Store(true)
	secret := strings.Replace(r.url, "//", "//robot:hunter2@", 1) + "/?token=hunter2"
	source := livetest.Opened(t)(rosbridge.Open(secret, depthOnly(), depth.Calibration{}))
	if problem := livetest.Problem(t, source, "running?"); strings.Contains(problem, "hunter2") {
		t.Errorf("the problem holds the password: %s", problem)
	}
}
