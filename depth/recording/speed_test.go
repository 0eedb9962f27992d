package recording_test

import (
	"bufio"
	"bytes"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// These benchmarks time a whole depthwatch process, summaries included, against tools that only extract
// frames. The two take turns, and the fastest run of each counts.

// longBag returns a real RealSense bag of 20 frames, repeated.
func longBag(b *testing.B, frames int) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "long.bag")
	runPython(b, "TEST_ROSBAG_PYTHON", "repeat_bag.py", testenv.Data(b, "recordings", "sdk-bag-lab", "lab.bag"), path, strconv.Itoa(frames/20))
	return path
}

// longFolder returns a folder of links to the real PNGs of one set, repeated.
func longFolder(b *testing.B, set string, frames int) string {
	b.Helper()
	paths, _ := filepath.Glob(testenv.Data(b, "recordings", set, "depth", "*.png"))
	folder := b.TempDir()
	for i := range frames {
		if err := os.Symlink(paths[i%len(paths)], filepath.Join(folder, fmt.Sprint(i, ".png"))); err != nil {
			b.Fatal(err)
		}
	}
	return folder
}

// summarise returns the seconds that a recording took, and the peak of resident memory in MB.
func summarise(b *testing.B, path string, frames int) (seconds, megabytes float64) {
	b.Helper()
	command := testenv.NewUser(b).Command("summarize", "--json", "--intrinsics", labIntrinsics, path)
	output, err := command.StdoutPipe()
	start := time.Now()
	if err != nil || command.Start() != nil {
		b.Fatal("depthwatch does not start")
	}
	lines := 0
	for scanner := bufio.NewScanner(output); scanner.Scan(); lines++ {
		// The figure that Wait gives is never below this process's own.
		if lines%20 == 0 {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
			_, peak, _ := bytes.Cut(status, []byte("VmHWM:"))
			var kilobytes float64
			_, _ = fmt.Sscan(string(peak), &kilobytes) // the process may have ended
			megabytes = max(megabytes, kilobytes/1024)
		}
	}
	if err := command.Wait(); err != nil || lines != frames {
		b.Fatalf("got %d of %d summaries and %v", lines, frames, err)
	}
	return time.Since(start).Seconds(), megabytes
}

func output(b *testing.B, program string, arguments ...string) string {
	b.Helper()
	text, err := exec.CommandContext(b.Context(), program, arguments...).CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", program, err, text)
	}
	return string(text)
}

func race(b *testing.B, path string, frames int, peer func() (seconds float64)) {
	b.Helper()
	ours, theirs := math.Inf(1), math.Inf(1)
	for b.Loop() {
		seconds, _ := summarise(b, path, frames)
		ours, theirs = min(ours, seconds), min(theirs, peer())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*ours/float64(frames), "ms/frame")
	b.ReportMetric(1000*theirs/float64(frames), "peer-ms/frame")
	b.ReportMetric(theirs/ours, "times-as-fast")
}

func BenchmarkFolderAgainstImread(b *testing.B) {
	const frames = 200
	imread := filepath.Join(b.TempDir(), "imread")
	output(b, "sh", "-c", `"$0" -O2 testdata/imread.cpp -o "$1" $(pkg-config --cflags opencv4) -lopencv_core -lopencv_imgcodecs`, testenv.Program(b, "g++"), imread)
	for _, set := range []string{"aims-realsense-lab", "d435-two-people", "tum-fr1-rpy"} {
		b.Run(set, func(b *testing.B) {
			folder := longFolder(b, set, frames)
			race(b, folder, frames, func() float64 {
				seconds, err := strconv.ParseFloat(output(b, imread, folder), 64)
				if err != nil {
					b.Fatal(err)
				}
				return seconds
			})
		})
	}
}

func BenchmarkBagAgainstRSConvert(b *testing.B) {
	convert := filepath.Join(filepath.Dir(testenv.Variable(b, "TEST_LIBREALSENSE")), "..", "bin", "rs-convert")
	for _, frames := range []int{20, 1000} {
		b.Run(fmt.Sprint(frames, "frames"), func(b *testing.B) {
			path := longBag(b, frames)
			race(b, path, frames, func() float64 {
				folder, start := b.TempDir(), time.Now()
				defer os.RemoveAll(folder)
				output(b, convert, "--input", path, "--depth", "--output-raw", filepath.Join(folder, "frame"))
				seconds := time.Since(start).Seconds()
				if written, _ := filepath.Glob(filepath.Join(folder, "*.raw")); len(written) < frames*9/10 {
					b.Fatalf("rs-convert extracted %d of %d frames", len(written), frames)
				}
				return seconds
			})
		})
	}
}

// BenchmarkContainers gives the CPU time of a frame, with a sixtieth of the process's start.
func BenchmarkContainers(b *testing.B) {
	const frames = 60
	for _, size := range [][2]int{{424, 240}, {1280, 720}} {
		renderer := sim.NewRenderer(sim.NewCamera(size[0], size[1], sim.Mount{Height: 0.6, Pitch: 20}), 1)
		var bag fixture.Bag
		for i := range frames {
			f := renderer.Render(sim.Room{Things: []sim.Thing{sim.Box(2, 0, 0.4, 0.5, 0.8)}}, depth.Pose{}).Clone()
			at := time.Duration(i+1) * time.Second / 30
			bag = append(bag, fixture.Entry{Topic: "/depth/camera_info", Time: at, Message: fixture.CameraInfo("optical", f.Intrinsics)},
				fixture.Entry{Topic: "/depth/image_raw", Time: at, Message: fixture.Frame(f)})
		}
		files := formats(b, bag)
		folder, user := files.Write(b), testenv.NewUser(b)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			b.Run(fmt.Sprintf("%dx%d/%s", size[0], size[1], name), func(b *testing.B) {
				least := time.Duration(math.MaxInt64)
				for b.Loop() {
					command := user.Command("summarize", filepath.Join(folder, name))
					if printed, err := command.Output(); err != nil || bytes.Count(printed, []byte("\n")) != frames {
						b.Fatalf("got %s and %v", printed, err)
					}
					least = min(least, command.ProcessState.UserTime()+command.ProcessState.SystemTime())
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(1000*least.Seconds()/frames, "CPU-ms/frame")
			})
		}
	}
}

func BenchmarkMemory(b *testing.B) {
	for _, frames := range []int{200, 2000} {
		for _, c := range [][2]string{{"bag", longBag(b, frames)}, {"folder", longFolder(b, "aims-realsense-lab", frames)}} {
			b.Run(fmt.Sprint(c[0], "/", frames, "frames"), func(b *testing.B) {
				for b.Loop() {
					_, megabytes := summarise(b, c[1], frames)
					b.ReportMetric(megabytes, "peak-MB")
				}
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}
