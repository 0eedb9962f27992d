package realsense

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/dynlib"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
)

// A bus stands in for the library with cameras on it, as no test can pull a real cable.
type bus struct {
	mu      sync.Mutex
	serials []string
	refusal string // the library's error when the stream is started
	frame   *depth.Frame
	stamp   func() time.Time

	chosen string
	mode   [3]int32
	open   int // objects that were made and not yet freed
}

func (b *bus) change(edit func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit()
}

func (b *bus) sdk() *sdk {
	var message string
	made := func() handle { b.open++; return 1 }
	free := func(h handle) {
		if h != 0 {
			b.open--
		}
	}
	in := b.frame.Intrinsics
	s := &sdk{
		createContext: func(int32, *handle) handle { return made() },
		queryDevices:  func(handle, *handle) handle { return made() },
		deviceCount:   func(handle, *handle) int32 { return int32(len(b.serials)) },
		createDevice:  func(_ handle, i int32, _ *handle) handle { return made() + handle(i) },
		deviceInfo: func(device handle, _ int32, _ *handle) string {
			return append(slices.Clone(b.serials), "", "")[device-1] // it may have gone since it was counted
		},
		createConfig:   func(*handle) handle { return made() },
		enableDevice:   func(_ handle, serial string, _ *handle) { b.chosen = serial },
		enableStream:   func(_ handle, _, _, width, height, _, fps int32, _ *handle) { b.mode = [3]int32{width, height, fps} },
		createPipeline: func(handle, *handle) handle { return made() },
		start: func(_, _ handle, e *handle) handle {
			if message = b.refusal; message != "" {
				*e = made()
				return 0
			}
			return made()
		},
		profileDevice: func(handle, *handle) handle { return made() },
		pollForFrames: func(_ handle, frames *handle, _ *handle) int32 {
			if !slices.Contains(b.serials, b.chosen) {
				return 0
			}
			*frames = made()
			return 1
		},
		extractFrame: func(handle, int32, *handle) handle { return made() },
		frameData:    func(handle, *handle) *byte { return &depth.Bytes(b.frame.Pix)[0] },
		frameSize:    func(handle, *handle) int32 { return int32(2 * len(b.frame.Pix)) },
		frameTime:    func(handle, *handle) float64 { return float64(b.stamp().UnixMicro()) / 1000 },
		frameUnit:    func(handle, *handle) float32 { return float32(b.frame.Unit) },
		streamIntrinsics: func(_ handle, out *intrinsics, _ *handle) {
			*out = intrinsics{width: int32(in.Width), height: int32(in.Height), fx: float32(in.Fx), fy: float32(in.Fy), ppx: float32(in.Cx), ppy: float32(in.Cy)}
		},
		errorMessage: func(handle) string { return message },

		freeError: free, releaseFrame: free, deleteContext: free, deleteDeviceList: free,
		deleteDevice: free, deleteConfig: free, deletePipeline: free, deleteProfile: free,
	}
	// Each function takes the lock, and those left out do nothing.
	for _, field := range s.functions() {
		function := reflect.ValueOf(field).Elem()
		inner := reflect.ValueOf(function.Interface())
		function.Set(reflect.MakeFunc(inner.Type(), func(arguments []reflect.Value) (results []reflect.Value) {
			b.mu.Lock()
			defer b.mu.Unlock()
			if !inner.IsNil() {
				return inner.Call(arguments)
			}
			for result := range inner.Type().Outs() {
				results = append(results, reflect.Zero(result))
			}
			return results
		}))
	}
	return s
}

func TestCameraThroughItsTroubles(t *testing.T) {
	b := &bus{frame: livetest.Frame(64, 48, 1), stamp: time.Now}
	b.frame.Unit, b.frame.Intrinsics.Width, b.frame.Intrinsics.Height = 0.0001, 64, 48
	source := (&camera{sdk: b.sdk(), serial: "222", patience: 100 * time.Millisecond, options: Options{Width: 64, Height: 48, FPS: 15}}).start()
	defer source.Close()

	livetest.Problem(t, source, "no RealSense camera is plugged in")
	b.change(func() { b.serials = []string{"111"} })
	livetest.Problem(t, source, "those plugged in are 111")
	b.change(func() {
		b.serials, b.refusal = []string{"111", "222"}, "xioctl(VIDIOC_S_FMT) failed Last Error: Device or resource busy"
	})
	livetest.Problem(t, source, "the source ros2, or over rosbridge")
	b.change(func() { b.refusal = "" })
	livetest.Expect(t, source, b.frame)

	b.change(func() { b.serials = nil })
	livetest.Problem(t, source, "no RealSense camera is plugged in")
	b.change(func() { b.serials = []string{"222"} })
	livetest.Expect(t, source, b.frame) // perhaps from before
	livetest.Expect(t, source, b.frame)

	source.Close()
	if b.open != 0 || b.mode != [3]int32{64, 48, 15} {
		t.Errorf("%d of the library's objects were not freed, and the mode asked for is %v", b.open, b.mode)
	}
}

func TestFramesAreDatedByTheCamera(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := &bus{frame: livetest.Frame(64, 48, 1), serials: []string{"111"}, stamp: time.Now}
		b.frame.Intrinsics.Width, b.frame.Intrinsics.Height = 64, 48
		source := (&camera{sdk: b.sdk(), patience: time.Minute}).start()
		defer source.Close()
		after := func(stamp func() time.Time) depth.Health {
			b.change(func() { b.stamp = stamp })
			time.Sleep(1500 * time.Millisecond)
			return source.Health()
		}
		after(time.Now)
		if got := after(func() time.Time { return time.Now().Add(-71 * time.Minute) }); got.Refused != 0 || got.Lag != 0 {
			t.Errorf("after the counter has wrapped: %+v", got)
		}
		start := time.Now()
		if got := after(func() time.Time { return start.Add(time.Since(start) / 2) }); got.Lag < 0.7 || got.Lag > 0.8 {
			t.Errorf("with frames falling behind: %+v", got)
		}
		if got := after(func() time.Time { return start }); !got.Frozen {
			t.Errorf("with a timestamp that stands still: %+v", got)
		}
	})
}

func TestErrorsHaveTheirMend(t *testing.T) {
	c := &camera{options: Options{Width: 848, Height: 480, FPS: 90}}
	for message, mend := range map[sdkError]string{
		"failed to set power state":                                "ROS driver",
		"Cannot open '/dev/video0' Last Error: Permission denied":  "udev rules",
		"Couldn't resolve requests":                                "848x480 at 90 fps",
		"failed to claim usb interface, error RS2_USB_STATUS_BUSY": "ROS driver",
	} {
		livetest.Says(t, c.explain(message), mend)
	}
}

func TestLibraryIsSoughtUnderROS(t *testing.T) {
	name := "opt/ros/jazzy/lib/x86_64-linux-gnu/librealsense2.so.2.56"
	if runtime.GOOS == "darwin" {
		name = "opt/homebrew/lib/librealsense2.dylib"
	}
	root := t.TempDir()
	library := filepath.Join(root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(library), 0o700), os.WriteFile(library, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if paths := dynlib.Paths(root, "librealsense2"); !slices.Contains(paths, library) {
		t.Errorf("%s is not among %v", library, paths)
	}
}
