//go:build gocv

// Package capture is the inside of depthwatch-gocv: it reads 16-bit frames with OpenCV and hands them
// to the sidecar. It needs cgo, and the build tags gocv, gocv_specific_modules and gocv_videoio.
package capture

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"
	"unsafe"

	cv "gocv.io/x/gocv"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/gocv/internal/wire"
)

// usualFPS paces a file that states no rate.
const usualFPS = 30

// Serve answers the sidecar that started this process. It returns when the capture has ended or the
// sidecar has gone, and the process must then exit: OpenCV's reads cannot be interrupted.
func Serve() error {
	var pipe syscall.Stat_t
	if syscall.Fstat(wire.Descriptor, &pipe) != nil || pipe.Mode&syscall.S_IFMT != syscall.S_IFIFO {
		return errors.New("the sidecar starts this program by itself: use depthwatch run gocv:DEVICE-OR-PIPELINE")
	}
	syscall.CloseOnExec(wire.Descriptor) // GStreamer starts programs of its own
	messages := os.NewFile(wire.Descriptor, "messages")
	var request wire.Request
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return err
	}
	done := make(chan error, 2)
	go func() {
		_, err := io.Copy(io.Discard, os.Stdin)
		done <- err
	}()
	go func() {
		err := play(request, messages)
		for request.Loop && errors.Is(err, wire.ErrEnded) {
			err = play(request, messages)
		}
		done <- wire.WriteEnd(messages, err)
	}()
	return <-done
}

// An input is an open capture that has given its first frame.
type input struct {
	video    *cv.VideoCapture
	mat      cv.Mat
	recorded bool
	unit     float64 // metres; zero when the backend does not say
	// packed is set once a V4L2 device has agreed to a 16-bit grey format, which OpenCV may hand over
	// as one row of bytes. Without that word the same bytes could be YUYV colour.
	packed bool
	// stamped is set for V4L2, whose driver stamps each buffer. The other backends state only a position.
	stamped bool
}

// start reads the first frame of a capture that may have failed to open, and closes it on any failure.
func (in *input) start(video *cv.VideoCapture, opened error) error {
	in.video, in.mat = video, cv.NewMat()
	err := errNoFrame
	if opened == nil && video.Read(&in.mat) {
		err = in.view(new(depth.Frame))
	}
	if err != nil {
		in.close()
	}
	return err
}

func (in *input) close() {
	in.mat.Close()
	in.video.Close()
}

var errNoFrame = errors.New("OpenCV gets no frame from it")

// view makes f the frame that was last read, without a copy.
func (in *input) view(f *depth.Frame) error {
	f.Width, f.Height, f.Unit, f.Origin = in.mat.Cols(), in.mat.Rows(), in.unit, depth.Camera
	if in.recorded {
		f.Origin = depth.Recording
	}
	if in.stamped {
		f.Time = depth.UnixTime(in.video.Get(cv.VideoCapturePosMsec) / 1000).Time()
	}
	if in.packed {
		f.Width, f.Height = int(in.video.Get(cv.VideoCaptureFrameWidth)), int(in.video.Get(cv.VideoCaptureFrameHeight))
	} else if in.mat.Type() != cv.MatTypeCV16UC1 {
		return hopeless("OpenCV gives %d channel(s) of %d bits, not 16-bit depth", in.mat.Channels(), 8*in.mat.ElemSize()/in.mat.Channels())
	}
	if err := depth.CheckSize(f.Width, f.Height); err != nil {
		return hopeless("%v", err)
	}
	data, err := in.mat.DataPtrUint8()
	if err != nil || len(data) != 2*f.Width*f.Height {
		return fmt.Errorf("OpenCV gives %d bytes for a frame of %dx%d", len(data), f.Width, f.Height)
	}
	f.Pix = unsafe.Slice((*uint16)(unsafe.Pointer(&data[0])), len(data)/2)
	return nil
}

func play(request wire.Request, messages io.Writer) error {
	in, err := open(request)
	if err != nil {
		return err
	}
	defer in.close()
	pace := time.NewTicker(in.interval(request))
	defer pace.Stop()
	for more := true; more; more = in.video.Read(&in.mat) {
		var f depth.Frame
		if err := in.view(&f); err != nil {
			return err
		}
		if err := wire.WriteFrame(messages, &f); err != nil {
			return err
		}
		if in.recorded {
			<-pace.C
		}
	}
	if in.recorded {
		return wire.ErrEnded
	}
	return errors.New("the capture has stopped: check the camera's cable, or the pipeline's source")
}

// interval is the time between a recording's frames.
func (in *input) interval(request wire.Request) time.Duration {
	stated := in.video.Get(cv.VideoCaptureFPS)
	if !(stated > 1 && stated <= 1000) { // an image sequence says 1
		stated = usualFPS
	}
	return time.Duration(float64(time.Second) / cmp.Or(float64(request.FPS), stated))
}

func hopeless(format string, values ...any) error {
	return &wire.Failure{Reason: fmt.Sprintf(format, values...), Hopeless: true}
}
