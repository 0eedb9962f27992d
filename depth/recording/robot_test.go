package recording_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/recording"
	"github.com/depthwatch/depthwatch/depth/ros"
)

const (
	depthTopic = "/camera/depth/image_raw"
	epoch      = 1_700_000_000 * time.Second
	tick       = 100 * time.Millisecond
	degrees    = math.Pi / 180
)

var nearly = cmpopts.EquateApprox(0, 1e-6)

func link(parent, child string, pose depth.Pose) fixture.Link {
	return fixture.Link{Parent: parent, Child: child, Pose: pose}
}

func byRecording(bag fixture.Bag) fixture.Bag {
	slices.SortStableFunc(bag, func(a, b fixture.Entry) int { return int(a.Time - b.Time) })
	return bag
}

// drive is a robot that goes along x at 1 m/s, with a frame and a pose in tf each tick. Its frames
// are recorded late, and the recorder's clock is ahead of the stamps.
func drive(length, late, ahead time.Duration) fixture.Bag {
	start := epoch + ahead
	bag := fixture.Bag{
		{Topic: "/tf_static", Time: start, Message: fixture.TF(link("base_footprint", "base_link", depth.Pose{Z: 0.1}), link("base_link", "camera", depth.Pose{X: 0.2, Z: 0.9, Pitch: 25 * degrees}))},
		{Topic: "/tf_static", Time: start + 7*tick, Message: fixture.TF(fixture.Optical("camera", "optical"))},
		{Topic: "/camera/depth/camera_info", Time: start, Message: info()},
	}
	for at := time.Duration(0); at < length; at += tick {
		pose := depth.Pose{X: at.Seconds()}
		bag = append(bag,
			fixture.Entry{Topic: "/odom", Time: start + at, Message: fixture.Pose("nav_msgs/Odometry", depth.Pose{X: -9}).Stamped(epoch + at)},
			fixture.Entry{Topic: "/tf", Time: start + at, Message: fixture.TF(link("map", "odom", depth.Pose{Y: 5, Theta: math.Pi / 2})).Stamped(epoch + at + time.Second)},
			fixture.Entry{Topic: "/tf", Time: start + at, Message: fixture.TF(link("odom", "base_footprint", pose)).Stamped(epoch + at)},
			fixture.Entry{Topic: depthTopic, Time: start + at + late, Message: fixture.Depth("16UC1", 0).Stamped(epoch + at)},
		)
	}
	return byRecording(bag)
}

func wantNotes(t *testing.T, p playback, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(p.notes, "\n"), phrase) {
			t.Errorf("the notes %q lack %q", p.notes, phrase)
		}
	}
}

func TestTFGivesBothPosesAndTheMount(t *testing.T) {
	byTopic := drive(3*tick, 0, 0)
	slices.SortStableFunc(byTopic, func(a, b fixture.Entry) int { return strings.Compare(a.Topic, b.Topic) })
	for _, bag := range []fixture.Bag{drive(3*tick, 0, 0), byTopic} {
		for name, content := range formats(t, bag) {
			p := playFile(t, recording.Options{}, name, content)
			p.want(t, 0, 0, 0)
			mount := depth.Placement{Known: true, X: 0.2, Z: 1, Pitch: 25, FromFloor: true}
			last := depth.Report{Odom: &depth.Pose{X: 0.2}, Pose: &depth.Pose{Y: 5.2, Theta: math.Pi / 2}, Origin: depth.Recording, Time: p.frames[2].Time}
			if diff := cmp.Diff(mount, p.frames[0].Placement, nearly) + cmp.Diff([]depth.Report{last}, p.reports[2:], nearly); diff != "" {
				t.Errorf("%s:\n%s", name, diff)
			}
			wantNotes(t, p, "odometry from /tf, base_footprint in odom; /odom is passed over", "map poses from /tf", "optical in base_footprint")
		}
	}
}

func TestFramesArePairedWithThePosesOfTheirMoment(t *testing.T) {
	const length = 8 * time.Second
	restamp := func(change func(e *fixture.Entry, since time.Duration)) fixture.Bag {
		bag := drive(length, 0, 0)
		for i := range bag {
			change(&bag[i], bag[i].Time-epoch)
		}
		return byRecording(bag)
	}
	for name, bag := range map[string]fixture.Bag{
		"late frames":             drive(length, 5*tick, 0),
		"late poses":              drive(length, -5*tick, 5*tick),
		"late, by another clock":  drive(length, 5*tick, 1000*time.Hour),
		"a slow simulation":       restamp(func(e *fixture.Entry, since time.Duration) { e.Time += 4 * since }),
		"written in haste":        restamp(func(e *fixture.Entry, since time.Duration) { e.Time = epoch + since/100 }),
		"no stamps":               restamp(func(e *fixture.Entry, _ time.Duration) { e.Message = e.Stamped(0) }),
		"stamps that stand still": restamp(func(e *fixture.Entry, _ time.Duration) { e.Message = e.Stamped(time.Hour) }),
		"a clock that is set back": restamp(func(e *fixture.Entry, since time.Duration) {
			e.Message = e.Stamped(e.Time - since/(5*time.Second)*time.Hour)
		}),
		"a camera with its own time": restamp(func(e *fixture.Entry, since time.Duration) {
			if e.Topic == depthTopic {
				e.Message = e.Stamped(time.Minute + since)
			}
		}),
	} {
		p := playFile(t, recording.Options{}, "a.mcap", bag.MCAP(""))
		if p.err != nil || len(p.frames) != int(length/tick) || len(p.reports) != len(p.frames) {
			t.Fatalf("%s: got %d frames, %d poses and %v", name, len(p.frames), len(p.reports), p.err)
		}
		for i, frame := range p.frames {
			if !frame.Time.Equal(p.reports[i].Time) || frame.Time.Sub(p.frames[0].Time) != time.Duration(i)*tick || !strings.HasPrefix(p.story[2*i], "x=") {
				t.Errorf("%s: frame %d is at %v and its pose at %v, in %q", name, i, frame.Time, p.reports[i].Time, p.story[2*i:][:2])
				break
			}
		}
	}
}

func TestALatchedMapPoseBesideLiveOdometryGivesBoth(t *testing.T) {
	bag := slices.DeleteFunc(drive(3*tick, 0, 0), func(e fixture.Entry) bool { return e.Topic == "/tf" })
	tilted := depth.Pose{X: 4, Y: 2, Z: 0.5, Theta: 1, Pitch: 0.1, Roll: -0.2}
	latched := fixture.Pose("geometry_msgs/PoseWithCovarianceStamped", tilted).Stamped(epoch - time.Hour)
	p := playFile(t, recording.Options{}, "a.mcap", append(fixture.Bag{{Topic: "/amcl_pose", Time: epoch, Message: latched}}, bag...).MCAP(""))
	at := func(n int) time.Time { return p.frames[n].Time }
	odom := &depth.Pose{X: -9, Z: -0.1} // the message is of base_link
	want := []depth.Report{{Odom: odom, Time: at(0)}, {Pose: &tilted, Time: at(0)}, {Odom: odom, Time: at(1)}, {Odom: odom, Time: at(2)}}
	if diff := cmp.Diff(want, p.reports, nearly, cmpopts.IgnoreFields(depth.Report{}, "Origin")); diff != "" {
		t.Error(diff)
	}
	wantNotes(t, p, "odometry from /odom", "map poses from /amcl_pose")
}

func TestFramesInTF(t *testing.T) {
	var (
		high   = depth.Pose{Z: 1}
		moved  = depth.Pose{X: 2}
		level  = depth.Placement{Known: true, Z: 1}
		camera = func(base string, pose depth.Pose) []fixture.Link {
			return []fixture.Link{link(base, "camera", pose), fixture.Optical("camera", "optical")}
		}
	)
	for name, c := range map[string]struct {
		static, moving []fixture.Link
		frameID        string
		options        recording.Options
		mount          depth.Placement
		odom, onMap    *depth.Pose
		note           string
	}{
		"on its side": {static: camera("base_link", depth.Pose{Z: 1, Pitch: 0.5, Roll: math.Pi / 2}), mount: depth.Placement{Known: true, Z: 1, Pitch: 0.5 / degrees, Roll: 90}},
		"facing up":   {static: camera("base_link", depth.Pose{Z: 1, Theta: 1, Pitch: -math.Pi / 2}), mount: depth.Placement{Known: true, Z: 1, Yaw: 1 / degrees, Pitch: -90}},
		"facing back": {static: camera("base_link", depth.Pose{X: -1, Theta: 3}), mount: depth.Placement{Known: true, X: -1, Yaw: 3 / degrees}},
		"the camera's link for its optical frame": {static: camera("base_link", high), frameID: "camera", mount: level, note: "along x"},
		"the footprint below the link": {
			static: append(camera("base_link", high), link("base_link", "base_footprint", depth.Pose{Z: -0.2})), moving: []fixture.Link{link("odom", "base_link", depth.Pose{Z: 0.2})},
			mount: depth.Placement{Known: true, Z: 1.2, FromFloor: true}, odom: &depth.Pose{},
		},
		"slashes": {static: camera("/base_link", high), moving: []fixture.Link{link("/odom_combined", "/base_link", moved)}, frameID: "/optical", mount: level, odom: &moved},
		"no odom": {static: camera("base_link", high), moving: []fixture.Link{link("map", "base_link", moved)}, mount: level, onMap: &moved},
		"two robots": {
			static: camera("b/base_link", high), mount: level, odom: &moved,
			moving: []fixture.Link{link("a/odom", "a/base_link", high), link("b/odom", "b/base_link", moved)},
		},
		"other names":         {static: camera("body", high), moving: []fixture.Link{link("vision", "body", moved)}, note: "give frames.base one of body, camera"},
		"another fixed frame": {static: camera("base_link", high), moving: []fixture.Link{link("vision", "base_link", moved)}, mount: level, note: "frames.map one of vision"},
		"names that are set": {
			static: camera("body", high), moving: []fixture.Link{link("vision", "body", moved)},
			options: recording.Options{Frames: ros.Frames{Base: "body", Odom: "vision"}}, mount: level, odom: &moved,
		},
		"no poses are wanted": {static: camera("base_link", high), moving: []fixture.Link{link("odom", "base_link", moved)}, options: recording.Options{PoseTopic: "none"}, mount: level},
		"a camera on a wall":  {static: camera("odom", high), moving: []fixture.Link{link("odom", "base_link", moved)}, odom: &moved, note: "no mount"},
		"a loop":              {static: []fixture.Link{link("a", "base_link", high), link("base_link", "a", high)}, note: "no mount"},
		"a lost tracker":      {static: camera("base_link", high), moving: []fixture.Link{link("odom", "base_link", depth.Pose{X: math.NaN()})}, mount: level},
	} {
		t.Run(name, func(t *testing.T) {
			image := fixture.Depth("16UC1", 0)
			if c.frameID != "" {
				image = image.In(c.frameID)
			}
			bag := fixture.Bag{on("/tf_static", fixture.TF(c.static...)), on("/tf", fixture.TF(c.moving...)), on(depthTopic, image), on("/camera/depth/camera_info", info())}
			p := playFile(t, c.options, "a.mcap", bag.MCAP(""))
			p.want(t, 0)
			got := append(p.reports, depth.Report{})[0]
			if diff := cmp.Diff(c.mount, p.frames[0].Placement, nearly) + cmp.Diff(c.odom, got.Odom, nearly) + cmp.Diff(c.onMap, got.Pose, nearly); diff != "" {
				t.Error(diff)
			}
			wantNotes(t, p, c.note)
		})
	}
}

func TestACameraThatPansIsPlacedAsItWasAtEachFrame(t *testing.T) {
	bag := fixture.Bag{{Topic: "/tf_static", Time: epoch, Message: fixture.TF(fixture.Optical("head", "optical"))}}
	for n := range 10 {
		at := epoch + time.Duration(n)*tick
		bag = append(bag,
			fixture.Entry{Topic: "/tf", Time: at, Message: fixture.TF(link("base_link", "head", depth.Pose{Theta: float64(n) * degrees})).Stamped(at)},
			fixture.Entry{Topic: depthTopic, Time: at + 5*tick, Message: fixture.Depth("16UC1", 0).Stamped(at + tick/2)})
	}
	p := playFile(t, calibrated(), "a.mcap", byRecording(bag).MCAP(""))
	if got := p.frames[3].Placement.Yaw; math.Abs(got-3.5) > 1e-3 {
		t.Errorf("got a yaw of %g, want 3.5", got)
	}
}

func TestFurtherSensors(t *testing.T) {
	rear := fixture.Intrinsics()
	rear.Fx++
	bag := byRecording(append(drive(2*tick, 0, 0),
		fixture.Entry{Topic: "/tf_static", Time: epoch, Message: fixture.TF(link("base_link", "laser", depth.Pose{X: 0.1, Roll: math.Pi / 2}))},
		fixture.Entry{Topic: "/scan", Time: epoch + 9*tick, Message: fixture.Scan(1, 2, 3).Stamped(epoch + tick/2)},
		fixture.Entry{Topic: "/rear/depth/image", Time: epoch + tick, Message: fixture.Depth("16UC1", 1).In("rear").Stamped(epoch + tick/4)},
		fixture.Entry{Topic: "/rear/depth/camera_info", Time: epoch + tick, Message: fixture.CameraInfo("rear", rear)},
	)).MCAP("zstd")
	options := recording.Options{PoseTopic: "none", Sensors: []ros.Sensor{{Name: "lidar", Topic: "scan"}, {Name: "rear", Topic: "/rear/depth/image"}}}
	p := playFile(t, options, "a.mcap", bag)
	var order []string
	for _, line := range p.story {
		order = append(order, strings.Fields(line)[0])
	}
	if p.err != nil || !slices.Equal(order, []string{"frame", "rear", "scan", "frame"}) || p.frames[1].Intrinsics != rear {
		t.Fatalf("got %q and %v", p.story, p.err)
	}
	want := depth.Scan{
		Ranges: []float32{1, 2, 3}, AngleMin: -1, AngleStep: 0.25, RangeMin: 0.125, RangeMax: 8, Time: p.frames[0].Time.Add(tick / 2),
		Origin: depth.Recording, Sensor: "lidar", Placement: depth.Placement{Known: true, X: 0.1, Z: 0.1, Roll: 90, FromFloor: true},
	}
	if diff := cmp.Diff(want, p.scans[0], nearly); diff != "" {
		t.Error(diff)
	}
	wantNotes(t, playFile(t, recording.Options{Topic: depthTopic}, "a.mcap", bag), "/scan is passed over")
	if alone := playFile(t, recording.Options{Topic: "/scan"}, "a.mcap", bag); alone.err != nil || len(alone.scans) != 1 {
		t.Errorf("a lidar alone gave %q and %v", alone.story, alone.err)
	}
	options.Sensors[0].Topic = "/scna"
	fixture.WantError(t, playFile(t, options, "a.mcap", bag).err, "sensors.lidar.camera.topic one of", "/scan")
}

func TestAnOrganisedCloudIsDepthWhereThereIsNoImage(t *testing.T) {
	const points = "/camera/depth/color/points"
	blank := on(points, fixture.Cloud(make([]float32, fixture.Width*fixture.Height), true))
	bag := fixture.Bag{blank, on(points, fixture.Cloud(fixture.Metres(1), true)), on(points, fixture.Cloud(fixture.Metres(2), true))}
	for name, content := range formats(t, bag) {
		playFile(t, recording.Options{}, name, content).want(t, 1, 2)
	}
	playFile(t, recording.Options{}, "a.mcap", append(bag, tour(1)...).MCAP("")).want(t, 0)

	blank.Fields[1], blank.Fields[2] = uint32(1), uint32(fixture.Width*fixture.Height)
	fixture.WantError(t, playFile(t, recording.Options{}, "a.mcap", fixture.Bag{blank}.MCAP("")).err, points, "unorganised")
}
