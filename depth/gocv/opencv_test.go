package gocv_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/gocv"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

const width, height = 64, 48 // as in testdata/v4l2.c

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// script returns options that run shell commands in the child's place.
func script(t *testing.T, commands string) gocv.Options {
	t.Helper()
	return gocv.Options{Timeout: time.Minute, ProgramFile: write(t, filepath.Join(t.TempDir(), "child"), []byte("#!/bin/sh\n"+commands+"\n"))}
}

// realChild returns options that run depthwatch-gocv after the shell commands.
func realChild(t *testing.T, commands string) gocv.Options {
	t.Helper()
	return script(t, fmt.Sprintf("%s\nexec '%s'", commands, testenv.Variable(t, "TEST_GOCV")))
}

func open(t *testing.T, spec string, options gocv.Options) depth.LiveSource {
	t.Helper()
	return livetest.Opened(t)(gocv.Open(spec, options, depth.Calibration{Intrinsics: livetest.Frame(width, height, 0).Intrinsics}))
}

// sequence writes numbered PNG files with the given depth of colour, and returns their pattern.
func sequence(t *testing.T, blank func(image.Rectangle) settable) (pattern string, frames []*depth.Frame) {
	t.Helper()
	pattern = filepath.Join(t.TempDir(), "%03d.png")
	for n := range 3 {
		f := livetest.Frame(width, height, uint64(n))
		f.Origin = depth.Recording
		picture := blank(image.Rect(0, 0, width, height))
		for i, value := range f.Pix {
			picture.Set(i%width, i/width, color.Gray16{Y: value})
		}
		var file bytes.Buffer
		if err := png.Encode(&file, picture); err != nil {
			t.Fatal(err)
		}
		write(t, fmt.Sprintf(pattern, n), file.Bytes())
		frames = append(frames, f)
	}
	return pattern, frames
}

type settable interface {
	image.Image
	Set(x, y int, c color.Color)
}

func grey16(r image.Rectangle) settable { return image.NewGray16(r) }
func grey8(r image.Rectangle) settable  { return image.NewGray(r) }

// film encodes a sequence as FFV1 with GStreamer.
func film(t *testing.T, pattern string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "depth film.mkv")
	command := exec.Command(testenv.Program(t, "gst-launch-1.0"), "multifilesrc", "location="+pattern, "caps=image/png,framerate=30/1",
		"!", "pngdec", "!", "videoconvert", "dither=none", "!", "video/x-raw,format={GRAY16_LE,GRAY8}", "!", "avenc_ffv1", "!", "matroskamux", "!", "filesink", "location="+path)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

func TestFilesAreExactAndEnd(t *testing.T) {
	options := realChild(t, "")
	pattern, frames := sequence(t, grey16)
	var raw []byte
	for _, f := range frames {
		raw = append(raw, depth.Bytes(f.Pix)...)
	}
	pipeline := fmt.Sprintf("filesrc location=%q ! rawvideoparse format=gray16-le width=%d height=%d", write(t, filepath.Join(t.TempDir(), "depth.raw"), raw), width, height)
	for name, spec := range map[string]string{
		"sequence":           pattern,
		"FFV1":               film(t, pattern),
		"pipeline":           pipeline + " ! video/x-raw,format=GRAY16_LE ! appsink",
		"pipeline, sinkless": pipeline,
	} {
		t.Run(name, func(t *testing.T) {
			source := open(t, spec, options)
			for livetest.Expect(t, source, frames...) != len(frames)-1 {
				t.Log("exact")
			}
			if err := livetest.End(t, source); !errors.Is(err, io.EOF) || source.Health().Received != uint64(len(frames)) {
				t.Errorf("ended with %v and %+v, want the end of the file after %d frames", err, source.Health(), len(frames))
			}
		})
	}
}

func TestWhatIsNotDepthIsRefused(t *testing.T) {
	options := realChild(t, "")
	pattern, _ := sequence(t, grey8)
	for name, test := range map[string]struct{ spec, want string }{
		"8-bit sequence":  {pattern, "of 8 bits, not 16-bit depth"},
		"8-bit film":      {film(t, pattern), "gives no 16-bit depth"},
		"colour pipeline": {"videotestsrc ! video/x-raw,format=BGR ! appsink", "3 channel(s) of 8 bits"},
		"widened":         {"videotestsrc pattern=snow ! video/x-raw,format=GRAY8,width=64,height=48 ! videoconvert", "8-bit picture"},
		"misspelt":        {"videotestsauce ! appsink", "try it with gst-launch-1.0"},
		"no input":        {"filesrc location=" + pattern + " ! decodebin", "Resource not found"},
		"missing file":    {filepath.Join(t.TempDir(), "none.mkv"), "a file that exists"},
	} {
		t.Run(name, func(t *testing.T) {
			source := open(t, test.spec, options)
			if livetest.Problem(t, source, test.want); source.Health().Received > 0 {
				t.Errorf("a frame passed: %+v", source.Health())
			}
		})
	}
}

func TestV4L2(t *testing.T) {
	testenv.Variable(t, "TEST_GOCV")
	driver := livetest.Compile(t, "v4l2.c", "-shared", "-fPIC")
	f := livetest.Frame(width, height, 1)
	node := write(t, filepath.Join(t.TempDir(), "video0"), depth.Bytes(f.Pix))
	for formats, problem := range map[string]string{
		"Y16 ":     "",
		"GREYZ16 ": "",
		"Z16 ":     "use the source realsense",
		"YUYV":     "offers neither Z16 nor Y16", // two bytes a pixel, like depth
	} {
		t.Run(formats, func(t *testing.T) {
			source := open(t, node, realChild(t, fmt.Sprintf("export LD_PRELOAD='%s' MOCK_FORMATS='%s'", driver, formats)))
			if problem == "" {
				livetest.Expect(t, source, f)
			} else if livetest.Problem(t, source, problem); source.Health().Received > 0 {
				t.Errorf("a frame passed: %+v", source.Health())
			}
		})
	}
	t.Run("timestamps that stand still", func(t *testing.T) {
		options := realChild(t, fmt.Sprintf("export LD_PRELOAD='%s' MOCK_FORMATS='Y16 ' MOCK_TIME=7200", driver))
		livetest.Problem(t, open(t, node, options), "stand still")
	})
}

func TestChildIsRestartedAndStopped(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pid")
	options := realChild(t, fmt.Sprintf("echo $$ >'%s'", pidFile))
	options.Loop = true
	pid := func() int {
		text, _ := os.ReadFile(pidFile)
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			t.Fatal(err)
		}
		return pid
	}
	pattern, frames := sequence(t, grey16)
	source := open(t, pattern, options)
	for range len(frames) + 1 { // past the end, to see it repeat
		livetest.Expect(t, source, frames...)
	}
	first := pid()
	if err := syscall.Kill(first, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	for range 8 { // more than the pipe and the mailbox can have held
		livetest.Expect(t, source, frames...)
	}
	second := pid()
	source.Close()
	if err := syscall.Kill(second, 0); second == first || !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the children were %d and %d, and signalling the last gives %v", first, second, err)
	}
}

func TestChildThatMisbehaves(t *testing.T) {
	testenv.Program(t, "sleep")
	for commands, problem := range map[string]string{
		"echo 'libopencv_core.so.406: cannot open shared object file' >&2; exit 127": "exit status 127 (libopencv_core.so.406",
		"echo 'no route to rtsp://robot:hunter2@camera user-pw=hunter2' >&2; exit 1": "(no route to camera)",
		"echo 'a header of another version' >&3":                                     "build it again",
		"exec sleep 600":                                                             "gave no frame for 1s",
	} {
		options := script(t, commands)
		if strings.Contains(commands, "sleep") {
			options.Timeout = time.Second
		}
		source := open(t, "0", options)
		livetest.Problem(t, source, problem)
		source.Close() // a child that is forked while the next script is written would keep that from running
	}
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	options := script(t, "")
	_, err := gocv.Open("0", options, depth.Calibration{})
	livetest.Says(t, err, "--intrinsics")
	options.ProgramFile += "-absent"
	_, err = gocv.Open("0", options, depth.Calibration{})
	livetest.Says(t, err, "install.sh")
}
