package recording_test

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/recording"
)

func on(topic string, message fixture.Message) fixture.Entry {
	return fixture.Entry{Topic: topic, Message: message}
}

func info() fixture.Message { return fixture.CameraInfo("optical", fixture.Intrinsics()) }

// tour is a bag with a frame each second, its calibration after it, and a pose half a second later.
func tour(frames int) (bag fixture.Bag) {
	for n := range frames {
		at := time.Duration(n) * time.Second
		bag = append(bag,
			fixture.Entry{Topic: "/camera/depth/image_raw", Time: at, Message: fixture.Depth("16UC1", n)},
			fixture.Entry{Topic: "/camera/depth/camera_info", Time: at, Message: info()},
			fixture.Entry{Topic: "/camera/color/image_raw", Time: at, Message: fixture.Image("mono8", 0, make([]byte, 20))},
			fixture.Entry{Topic: "/robot_pose", Time: at + time.Second/2, Message: fixture.Pose("geometry_msgs/Pose2D", depth.Pose{X: float64(n)})},
		)
	}
	return bag
}

// formats returns a bag in every container and compression.
func formats(tb testing.TB, bag fixture.Bag) fixture.Files {
	tb.Helper()
	return fixture.Files{
		"plain.bag": bag.ROS1("none"), "lz4.bag": bag.ROS1("lz4"),
		"plain.mcap": bag.MCAP(""), "lz4.mcap": bag.MCAP("lz4"), "zstd.mcap": bag.MCAP("zstd"), "loose.mcap": bag.MCAP("loose"),
		"packed.mcap.zstd": fixture.Pack("zstd", bag.MCAP("")),
		"plain.db3":        bag.DB3(tb, ""), "zstd.db3": bag.DB3(tb, "zstd"),
	}
}

func TestEveryContainerTellsTheSameStory(t *testing.T) {
	byTopic := tour(3) // as a script writes it
	slices.SortStableFunc(byTopic, func(a, b fixture.Entry) int { return strings.Compare(b.Topic, a.Topic) })
	want := []string{"frame at 0s", "x=0 at 500ms", "frame at 1s", "x=1 at 1.5s", "frame at 2s", "x=2 at 2.5s"}
	for _, bag := range []fixture.Bag{tour(3), byTopic} {
		for name, content := range formats(t, bag) {
			t.Run(name, func(t *testing.T) {
				p := playFile(t, recording.Options{}, "no ? extension #%", content)
				p.want(t, 0, 1, 2)
				if diff := cmp.Diff(want, p.story); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestACutOffBagGivesItsWholeFramesAndThenSaysSo(t *testing.T) {
	all := []int{0, 1, 2, 3, 4}
	for name, content := range formats(t, tour(len(all))) {
		t.Run(name, func(t *testing.T) {
			path, most := filepath.Join(t.TempDir(), name), 0
			for size := 0; size < len(content); size += 101 {
				if err := os.WriteFile(path, content[:size], 0o600); err != nil {
					t.Fatal(err)
				}
				p := play(t, calibrated(), path)
				if !errors.Is(p.err, recording.ErrIncomplete) || len(p.frames) < most || !slices.Equal(p.numbers(), all[:len(p.frames)]) {
					t.Fatalf("%d of %d bytes gave the frames %v and %v", size, len(content), p.numbers(), p.err)
				}
				fixture.WantError(t, p.err, name, "again")
				most = len(p.frames)
			}
			if most < len(all)-1 && !strings.HasSuffix(name, ".zstd") { // which is one block at this size
				t.Errorf("nearly all of the file gave only %d frames", most)
			}
		})
	}
}

func TestACutOffDatabaseGivesTheFramesThatItNoLongerLists(t *testing.T) {
	const frames = 200 // enough for a table of three levels
	content := tour(frames).DB3(t, "")
	for _, share := range []int{10, 30, 50, 70, 90} {
		p := playFile(t, calibrated(), "a.db3", content[:len(content)*share/100])
		if !errors.Is(p.err, recording.ErrIncomplete) || len(p.frames) < frames*share/100-2 {
			t.Errorf("%d%% of the file gave %d of %d frames, and %v", share, len(p.frames), frames, p.err)
		}
		for i, f := range p.frames {
			if !slices.Equal(f.Pix, fixture.Pixels(i)) {
				t.Fatalf("in %d%% of the file, frame %d is wrong", share, i)
			}
		}
	}
}

func TestZerosAfterAPowerLossAreNoPixels(t *testing.T) {
	for name, content := range formats(t, tour(5)) {
		if name == "packed.mcap.zstd" {
			continue
		}
		clear(content[len(content)*7/10:])
		if p := playFile(t, calibrated(), name, content); !errors.Is(p.err, recording.ErrIncomplete) || len(p.frames) < 2 || slices.Contains(p.numbers(), -1) {
			t.Errorf("%s: got the frames %v and %v", name, p.numbers(), p.err)
		}
	}
}

func TestADamagedChunkCostsOnlyItsFrames(t *testing.T) {
	for name, content := range (fixture.Files{"a.bag": tour(5).ROS1("lz4"), "a.mcap": tour(5).MCAP("")}) {
		content[bytes.Index(content, depth.Bytes(fixture.Pixels(2)[:3]))] ^= 1
		if p := playFile(t, recording.Options{}, name, content); !errors.Is(p.err, recording.ErrIncomplete) || !slices.Equal(p.numbers(), []int{0, 1, 3, 4}) {
			t.Errorf("%s: got the frames %v and %v", name, p.numbers(), p.err)
		}
	}
}

func TestMessagesLeftInTheWriteAheadLogAreRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a #?%.db3")
	plain := filepath.Join(t.TempDir(), "a.db3")
	defer tour(3).Record(plain, "WAL", "").Close()
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(plain + suffix)
		if err := errors.Join(err, os.WriteFile(path+suffix, content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	play(t, recording.Options{}, path).want(t, 0, 1, 2)
}

func TestASplitBagKeepsItsOrderAndItsLatchedCalibration(t *testing.T) {
	const topic = "/camera/depth/image_raw"
	folder := fixture.Files{
		"run_8.mcap":    fixture.Bag{on("/robot_pose", fixture.Pose("geometry_msgs/Pose2D", depth.Pose{}))}.MCAP(""),
		"run_9.mcap":    tour(1).MCAP("zstd"),
		"run_10.mcap":   fixture.Bag{on(topic, fixture.Depth("16UC1", 1))}.MCAP("zstd"),
		"run_11.mcap":   fixture.Bag{}.MCAP(""),
		"metadata.yaml": []byte("rosbag2_bagfile_information: {}"),
	}.Write(t)
	play(t, recording.Options{PoseTopic: "/robot_pose"}, folder).want(t, 0, 1)
}

func TestTheSDKsLayouts(t *testing.T) {
	const (
		sensor = "/device_0/sensor_1/"
		stream = sensor + "Depth_0/"
		pairs  = "width=33;height=20;fx=30.5;ppx=16.125;fy=31.25;ppy=9.75;model=Brown Conrady;coeffs=0,0,0,0,0"
	)
	others := fixture.Bag{
		on(sensor+"Infrared_1/image/data", fixture.Depth("16UC1", 9)),
		on(sensor+"Infrared_1/info/camera_info", fixture.CameraInfo("", depth.Intrinsics{Fx: 9})),
		on("/device_0/sensor_0/Color_0/image/data", fixture.Depth("16UC1", 9)),
		on("/device_1/sensor_1/option/Depth_Units/value", fixture.String("0.001")),
	}
	with := func(entries ...fixture.Entry) fixture.Bag { return slices.Concat(others, entries) }
	image := on(stream+"image/data", fixture.Depth("mono16", 0))
	stamped := on(image.Topic, fixture.Message{Type: image.Type, Fields: append(slices.Clone(image.Fields), float32(0.00025))})
	unit := func(name string, value float32) fixture.Entry {
		return on(sensor+"option/"+name+"/value", fixture.Message{Type: "std_msgs/Float32", Fields: []any{value}})
	}
	for name, content := range (fixture.Files{
		"2018.bag":   with(unit("Depth Units", 0.00025), on(stream+"info/camera_info", info()), image).ROS1("lz4"),
		"newer.bag":  with(unit("Depth_Units", 0.001), on(stream+"info/camera_info", info()), stamped).ROS1("lz4"),
		"option.db3": with(on(sensor+"option/Depth_Units/value", fixture.String("0.000250")), on(stream+"camera_info", fixture.String(pairs)), image).DB3(t, "zstd"),
		"later.db3": with(
			on(stream+"image/data/compressedDepth", fixture.CompressedDepth("16UC1; compressedDepth png", 0, 0, depthPNG(0))),
			on(stream+"image/metadata", fixture.String("Frame number=1;depth_units=0.000250;")),
			on(stream+"image/camera_info", info()),
		).DB3(t, ""),
	}) {
		t.Run(name, func(t *testing.T) {
			p := playFile(t, recording.Options{}, name, content)
			if p.want(t, 0); p.frames[0].Unit != 0.00025 {
				t.Errorf("got a unit of %g", p.frames[0].Unit)
			}
		})
	}
}

func TestTheSDKsRecordingsAreDatedWhereTheyAllow(t *testing.T) {
	const image, seconds = "/device_0/sensor_0/Depth_0/image/", 1_700_000_000
	stamped := fixture.Depth("mono16", 0)
	stamped.Fields = append([]any{uint32(1), uint32(seconds), uint32(0), "0"}, stamped.Fields[1:]...)
	first, second := on(image+"data", fixture.Depth("mono16", 0)), fixture.Entry{Topic: image + "data", Time: time.Second, Message: fixture.Depth("mono16", 1)}
	for name, c := range map[string]struct {
		content []byte
		want    int64
	}{
		"global time.bag":    {fixture.Bag{on(first.Topic, stamped), second}.ROS1("none"), seconds + 1},
		"hardware clock.bag": {fixture.Bag{first, second}.ROS1("none"), 1},
		"metadata.db3":       {fixture.Bag{first, on(image+"metadata", fixture.String("system_time=1700000000000.000000;")), second}.DB3(t, ""), seconds + 1},
	} {
		p := playFile(t, calibrated(), name, c.content)
		if p.want(t, 0, 1); !p.frames[1].Time.Equal(time.Unix(c.want, 0)) {
			t.Errorf("%s: the second frame is dated %v", name, p.frames[1].Time)
		}
	}
}

func TestChoosingTheDepthTopic(t *testing.T) {
	right, wrong := fixture.Depth("16UC1", 0), fixture.Depth("16UC1", 9)
	two := fixture.Bag{on("/front/depth/image", wrong), on("/rear/depth/image", right), on("/rear/ir/image", wrong), on("/rear/rgb/image", fixture.Depth("rgb8", 9))}
	for name, c := range map[string]struct {
		bag   fixture.Bag
		topic string
		fault string
	}{
		"the only one":       {two[1:], "", ""},
		"one that is asked":  {two, "rear/depth/image", ""},
		"raw before packed":  {fixture.Bag{on("/d/image/compressed", fixture.Compressed("png", depthPNG(9))), on("/d/image", right)}, "", ""},
		"not a mere mono16":  {fixture.Bag{on("/a/image", fixture.Depth("mono16", 9)), on("/b/image", right)}, "", ""},
		"several are listed": {two, "", "2 depth topics: give --topic one of /front/depth/image, /rear/depth/image"},
		"a misspelt one":     {two, "/depth", "give --topic one of /front"},
		"never infrared":     {two, "/rear/ir/image", "not depth"},
		"never colour":       {two, "/rear/rgb/image", "rgb8"},
		"none":               {two[2:], "", "only colour, 8-bit or infrared images (/rear/ir/image, /rear/rgb/image)"},
		"no image":           {fixture.Bag{on("/chatter", fixture.String(""))}, "", "no depth topic"},
	} {
		t.Run(name, func(t *testing.T) {
			options := calibrated()
			options.Topic = c.topic
			if p := playFile(t, options, "a.mcap", c.bag.MCAP("")); c.fault == "" {
				p.want(t, 0)
			} else {
				fixture.WantError(t, p.err, c.fault)
			}
		})
	}
}

func TestChoosingTheCameraInfo(t *testing.T) {
	other := fixture.Intrinsics()
	other.Fx++
	wrong := fixture.CameraInfo("colour", other)
	image := on("/cam/depth/image", fixture.Depth("16UC1", 0))
	for name, c := range map[string]struct {
		infos fixture.Bag
		fault string
	}{
		"its sibling":       {fixture.Bag{on("/cam/camera_info", fixture.CameraInfo("optical", other)), on("/cam/depth/camera_info", fixture.CameraInfo("", fixture.Intrinsics()))}, ""},
		"named for depth":   {fixture.Bag{on("/cam/camera_info", wrong), on("/cam/depth_info", info()), on("/cam/rgb_camera_info", wrong)}, ""},
		"of the same frame": {fixture.Bag{on("/cam/ir/camera_info", wrong), on("/cam/rgb/camera_info", info())}, ""},
		"another camera's":  {fixture.Bag{on("/cam/color/camera_info", wrong), on("/cam/camera_info", wrong)}, "no camera intrinsics"},
		"uncalibrated":      {fixture.Bag{on("/cam/depth/camera_info", fixture.CameraInfo("", depth.Intrinsics{}))}, "uncalibrated"},
	} {
		t.Run(name, func(t *testing.T) {
			if p := playFile(t, recording.Options{}, "a.bag", append(c.infos, image).ROS1("none")); c.fault == "" {
				p.want(t, 0)
			} else {
				fixture.WantError(t, p.err, c.fault, "--intrinsics")
			}
		})
	}
	folder := fixture.Files{"a.bag": fixture.Bag{image}.ROS1("none"), "camera.json": []byte(open3D)}.Write(t)
	play(t, recording.Options{}, folder).want(t, 0)
}

func TestChoosingThePoseTopic(t *testing.T) {
	at := func(topic, typeName string, x float64) fixture.Entry {
		return on(topic, fixture.Pose(typeName, depth.Pose{X: x}))
	}
	const stamped = "geometry_msgs/PoseStamped"
	odometry, goal := at("/odom", "nav_msgs/Odometry", 1), at("/move_base_simple/goal", stamped, 2)
	localised := at("/amcl_pose", "geometry_msgs/PoseWithCovarianceStamped", 3)
	for name, c := range map[string]struct {
		poses fixture.Bag
		asked string
		want  []depth.Pose
		note  string
	}{
		"the map beside odometry":       {fixture.Bag{odometry, goal, localised, at("/other", stamped, 4)}, "", []depth.Pose{{X: 1}, {X: 3}}, "/other, less likely than /amcl_pose"},
		"odometry beside the one asked": {fixture.Bag{odometry, localised, at("/other", stamped, 4)}, "/other", []depth.Pose{{X: 4}, {X: 1}}, "/odom"},
		"never a goal":                  {fixture.Bag{odometry, goal}, "", []depth.Pose{{X: 1}}, "/odom"},
		"as asked":                      {fixture.Bag{odometry, localised}, "/odom", []depth.Pose{{X: 1}}, ""},
		"none":                          {fixture.Bag{odometry}, "none", nil, ""},
		"no guess":                      {fixture.Bag{at("/a", stamped, 1), at("/b", stamped, 2)}, "", nil, "--pose-topic one of /a, /b"},
		"a lost tracker":                {fixture.Bag{at("/a", stamped, math.NaN())}, "", nil, ""},
		"more than wait at once":        {slices.Repeat(fixture.Bag{at("/a", "geometry_msgs/Pose2D", 1)}, 1500), "", slices.Repeat([]depth.Pose{{X: 1}}, 1500), ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := playFile(t, recording.Options{PoseTopic: c.asked}, "a.mcap", append(c.poses, tour(1)[:2]...).MCAP(""))
			if p.want(t, 0); !slices.Equal(p.poses, c.want) || !strings.Contains(strings.Join(p.notes, ""), c.note) {
				t.Errorf("got the poses %v and the notes %q", p.poses, p.notes)
			}
		})
	}
	fixture.WantError(t, playFile(t, recording.Options{PoseTopic: "/x"}, "a.mcap", tour(1).MCAP("")).err, "--pose-topic one of /robot_pose, none")
}

// fuzzFiles plays whatever the fuzzer makes of the seeds. Each frame is checked by play.
func fuzzFiles(f *testing.F, suffix string) {
	f.Helper()
	packed := on("/depth/compressedDepth", fixture.CompressedDepth("32FC1; compressedDepth rvl", 1e6, 0, fixture.RVL(fixture.Pixels(0))))
	sdk := fixture.Bag{on("/device_0/sensor_0/Depth_0/camera_info", fixture.String("fx=30;fy=30;ppx=16;ppy=10")), on("/device_0/sensor_0/Depth_0/image/data", packed.Message)}
	for _, bag := range []fixture.Bag{tour(2), {packed}, sdk, drive(time.Second/5, 0, 0), {on("/points", fixture.Cloud(fixture.Metres(0), false))}} {
		files := formats(f, bag)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if strings.Contains(name, suffix) {
				f.Add(files[name])
			}
		}
	}
	path := filepath.Join(f.TempDir(), "fuzz"+suffix)
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if p := play(t, recording.Options{}, path); p.err != nil {
			fixture.WantError(t, p.err, path)
		} else if len(p.frames) == 0 {
			t.Error("neither a frame nor an error")
		}
	})
}

func FuzzROS1Bag(f *testing.F) { fuzzFiles(f, ".bag") }
func FuzzMCAP(f *testing.F)    { fuzzFiles(f, ".mcap") }
func FuzzDB3(f *testing.F)     { fuzzFiles(f, ".db3") }
