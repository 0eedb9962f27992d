package recording_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/recording"
)

// playback is all that a recording gave.
type playback struct {
	frames  []*depth.Frame
	story   []string     // such as "frame at 1s" and "x=2 at 1.5s"
	poses   []depth.Pose // on the map, or else by odometry
	reports []depth.Report
	scans   []depth.Scan
	notes   []string
	err     error // nil for a clean end
}

func play(tb testing.TB, options recording.Options, paths ...string) (p playback) {
	tb.Helper()
	options.Note = func(text string) { p.notes = append(p.notes, text) }
	source, err := recording.OpenAll(paths, options)
	if err != nil {
		return playback{err: err}
	}
	defer func() {
		if err := source.Close(); err != nil {
			tb.Error(err)
		}
	}()
	since1970 := func(at time.Time) time.Duration { return at.Sub(time.Unix(0, 0)) }
	for {
		reading, err := source.Next(tb.Context())
		switch frame, report := reading.Frame, reading.Report; {
		case errors.Is(err, io.EOF):
			return p
		case err != nil:
			p.err = err
			return p
		case frame != nil && frame.Origin == depth.Recording && frame.Validate() == nil:
			p.frames = append(p.frames, frame.Clone())
			p.story = append(p.story, fmt.Sprint(cmp.Or(frame.Sensor, "frame"), " at ", since1970(frame.Time)))
		case report != nil && report.Origin == depth.Recording && report.Validate() == nil:
			pose := cmp.Or(report.Pose, report.Odom)
			p.reports, p.poses = append(p.reports, *report), append(p.poses, *pose)
			p.story = append(p.story, fmt.Sprintf("x=%g at %v", pose.X, since1970(report.Time)))
		case reading.Scan != nil && reading.Scan.Origin == depth.Recording && reading.Scan.Validate() == nil:
			scan := *reading.Scan
			scan.Ranges = slices.Clone(scan.Ranges)
			p.scans = append(p.scans, scan)
			p.story = append(p.story, fmt.Sprint("scan at ", since1970(scan.Time)))
		default:
			tb.Fatalf("an invalid reading: %+v", reading)
		}
	}
}

// playFile plays a file that lies alone in a folder.
func playFile(tb testing.TB, options recording.Options, name string, content []byte) playback {
	tb.Helper()
	return play(tb, options, filepath.Join(fixture.Files{name: content}.Write(tb), name))
}

// numbers tells which test frames were played, with -1 for other pixels.
func (p playback) numbers() []int {
	numbers := make([]int, len(p.frames))
	for i, frame := range p.frames {
		for numbers[i] = 30; numbers[i] >= 0 && !slices.Equal(frame.Pix, fixture.Pixels(numbers[i])); {
			numbers[i]--
		}
	}
	return numbers
}

// want fails the test unless exactly these test frames came, with their intrinsics, and then a clean end.
func (p playback) want(t *testing.T, numbers ...int) {
	t.Helper()
	if p.err != nil || !slices.Equal(p.numbers(), numbers) {
		t.Fatalf("got the frames %v and %v, want %v", p.numbers(), p.err, numbers)
	}
	for _, frame := range p.frames {
		if frame.Intrinsics != fixture.Intrinsics() {
			t.Fatalf("got the intrinsics %+v", frame.Intrinsics)
		}
	}
}

func calibrated() recording.Options {
	return recording.Options{Calibration: depth.Calibration{Intrinsics: fixture.Intrinsics()}}
}

func TestWrongPathsGetTheCauseAndTheMend(t *testing.T) {
	folder := fixture.Files{
		"empty.bag": nil, "text.bag": []byte("hello"), "notes.txt": []byte("hello"), "old.bag": []byte("#ROSRECORD V1.2\n"),
		"lfs.mcap": []byte("version https://git-lfs.github.com/spec/v1\n"), "colour/a.png": colourPNG(), "nothing/a.txt": nil,
		"sets/a/x.bag": nil, "cut.png": depthPNG(0)[:300], "bare.png": depthPNG(0), "alone_Depth.raw": make([]byte, 8),
	}.Write(t)
	for name, phrases := range map[string][]string{
		"absent.bag":      {"does not exist", "check the path"},
		"*.tiff":          {"does not exist"},
		"empty.bag":       {"is empty", "again"},
		"text.bag":        {"no ROS 1 bag", "check the path"},
		"notes.txt":       {"not depth", "no PNG"},
		"old.bag":         {"version 2.0", "rosbag fix"},
		"lfs.mcap":        {"git lfs pull"},
		"colour/a.png":    {"not depth", "colour", "16-bit"},
		"colour":          {"not depth", "colour"},
		"nothing":         {"no recording"},
		"sets":            {"one of its folders"},
		"cut.png":         {"cut off", "again"},
		"bare.png":        {"no camera intrinsics", "--intrinsics"},
		"alone_Depth.raw": {"alone_Depth_metadata.csv"},
	} {
		_, err := recording.Open(filepath.Join(folder, name), recording.Options{})
		fixture.WantError(t, err, append(phrases, name)...)
	}
	_, err := recording.Open(os.DevNull, recording.Options{})
	fixture.WantError(t, err, "device")
}

func TestAWrongCalibrationFailsAtOnce(t *testing.T) {
	for flag, calibration := range map[string]depth.Calibration{
		"--depth-unit": {Unit: 1},
		"--intrinsics": {Intrinsics: depth.Intrinsics{Width: 640, Height: 480, Fx: 385, Fy: 385, Cx: 320, Cy: 240}},
	} {
		p := playFile(t, recording.Options{Calibration: calibration}, "a.mcap", tour(3).MCAP(""))
		if fixture.WantError(t, p.err, flag); len(p.frames) > 0 || errors.Is(p.err, recording.ErrIncomplete) {
			t.Errorf("got %d frames and %v", len(p.frames), p.err)
		}
	}
}

func TestCancellingLosesNothingAndClosingLeavesNothing(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, content := range formats(t, tour(30)) {
		folder, temporary := fixture.Files{name: content}.Write(t), t.TempDir()
		t.Setenv("TMPDIR", temporary)
		source, err := recording.Open(folder, recording.Options{PoseTopic: "/robot_pose"})
		if err != nil {
			t.Fatal(err)
		}
		for n := 0; n < 10; {
			if _, err := source.Next(cancelled); !errors.Is(err, context.Canceled) {
				t.Fatalf("%s: got %v", name, err)
			}
			if reading, err := source.Next(t.Context()); err != nil {
				t.Fatal(err)
			} else if reading.Frame != nil {
				if !slices.Equal(reading.Frame.Pix, fixture.Pixels(n)) {
					t.Fatalf("%s: frame %d is lost", name, n)
				}
				n++
			}
		}
		if done, total := source.(interface{ Progress() (int64, int64) }).Progress(); done < 0 || done > total/2 {
			t.Errorf("%s: a third of the way is %d of %d", name, done, total)
		}
		if err := source.Close(); err != nil {
			t.Fatal(err)
		}
		_, err = source.Next(t.Context())
		fixture.WantError(t, err, "closed")
		beside, _ := os.ReadDir(folder)
		if left, _ := os.ReadDir(temporary); len(left) != 0 || len(beside) != 1 {
			t.Errorf("%s: left %v and %v", name, left, beside)
		}
	}
}

func ExampleOpen() {
	source, err := recording.Open("lab.bag", recording.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer source.Close()
	for {
		reading, err := source.Next(context.Background())
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			log.Print(err) // ErrIncomplete comes after the last whole frame
			break
		}
		if frame := reading.Frame; frame != nil {
			fmt.Println(frame.Time, frame.Width, frame.Height)
		}
	}
	// Output: lab.bag: file does not exist: check the path
}
