package realsense

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unsafe"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

const (
	// pollInterval is how often the library is asked for a frame. Its waiting call is of no use: once
	// the cable is pulled, that blocks for up to 15 s, whatever its timeout.
	pollInterval = 2 * time.Millisecond
	// longestSilence ends a session.
	longestSilence = 5 * time.Second
)

// A camera is a device by its serial number, any device, or a file.
type camera struct {
	sdk          *sdk
	serial, file string
	options      Options
	calibration  depth.Calibration
	scene        depth.SceneCheck
	patience     time.Duration // with a camera that is silent
}

// stream is one session. Each has a new context, as an old one can miss a camera that came back.
func (c *camera) stream(ctx context.Context, mailbox *depth.Mailbox) error {
	rs := &calls{sdk: c.sdk}
	library := rs.createContext(rs.apiVersion(rs.e()), rs.e())
	if err := rs.err(); err != nil {
		return err
	}
	defer rs.deleteContext(library)
	config := rs.createConfig(rs.e())
	defer rs.deleteConfig(config)
	if err := c.choose(rs, library, config); err != nil {
		return err
	}

	pipeline := rs.createPipeline(library, rs.e())
	defer rs.deletePipeline(pipeline)
	profile := rs.start(pipeline, config, rs.e())
	if err := rs.err(); err != nil {
		return err
	}
	defer rs.deleteProfile(profile)
	defer func() {
		rs.stop(pipeline, rs.e())
		_ = rs.err() // frees it; an unplugged camera cannot be stopped
	}()
	device := rs.profileDevice(profile, rs.e())
	defer rs.deleteDevice(device)

	feed, last := redial.NewFeed(mailbox), time.Time{}
	for heard := time.Now(); ctx.Err() == nil && rs.err() == nil; time.Sleep(pollInterval) {
		var frames handle
		switch {
		case rs.pollForFrames(pipeline, &frames, rs.e()) != 0:
			stamp := c.stamp(frames)
			if stamp.Before(last) { // the library keeps the order, so the camera's counter has wrapped or the clock was set
				feed = redial.NewFeed(mailbox)
			}
			heard, last = time.Now(), stamp
			err := feed.Put(stamp, func(f *depth.Frame) error { return c.decode(f, frames) })
			if rs.releaseFrame(frames); err != nil {
				return err
			}
		case c.file != "" && !c.options.Loop && rs.playbackStatus(device, rs.e()) == playbackStopped:
			return redial.ErrEnded
		case time.Since(heard) > c.patience:
			return errors.New("the RealSense camera has stopped sending: check its cable and power")
		}
	}
	return errors.Join(ctx.Err(), rs.err())
}

// stamp returns the timestamp of a set of frames. A file has none: it may be decoded more slowly than it was recorded.
func (c *camera) stamp(frames handle) time.Time {
	rs := &calls{sdk: c.sdk}
	milliseconds := rs.frameTime(frames, rs.e())
	if rs.err() != nil || c.file != "" {
		return time.Time{}
	}
	return depth.UnixTime(milliseconds / 1000).Time()
}

// choose names the device and its depth stream in config.
func (c *camera) choose(rs *calls, library, config handle) error {
	if c.file != "" {
		var repeat int32
		if c.options.Loop {
			repeat = 1
		}
		rs.enableFile(config, c.file, repeat, rs.e())
		rs.enableStream(config, streamDepth, anyIndex, 0, 0, formatZ16, 0, rs.e())
		return rs.err()
	}
	serial, err := c.find(library)
	if err != nil {
		return err
	}
	rs.enableDevice(config, serial, rs.e())
	rs.enableStream(config, streamDepth, anyIndex, int32(c.options.Width), int32(c.options.Height), formatZ16, int32(c.options.FPS), rs.e())
	return rs.err()
}

// find returns the serial number of the camera to use. Left to itself, the pipeline would block for
// many seconds when there is none, and not say which others there are.
func (c *camera) find(library handle) (string, error) {
	rs := &calls{sdk: c.sdk}
	list := rs.queryDevices(library, rs.e())
	if err := rs.err(); err != nil {
		return "", err
	}
	defer rs.deleteDeviceList(list)
	var others []string
	for i := range rs.deviceCount(list, rs.e()) {
		device := rs.createDevice(list, i, rs.e())
		if device == 0 { // held by another program, and perhaps not the one that is wanted
			continue
		}
		serial := rs.deviceInfo(device, infoSerial, rs.e())
		rs.deleteDevice(device)
		if serial != "" && (c.serial == "" || serial == c.serial) {
			_ = rs.err() // frees another camera's
			return serial, nil
		}
		others = append(others, serial)
	}
	switch {
	case rs.err() != nil:
		return "", rs.err()
	case len(others) > 0:
		return "", fmt.Errorf("no RealSense camera has the serial number %q: those plugged in are %s", c.serial, strings.Join(others, ", "))
	}
	return "", errors.New("no RealSense camera is plugged in: check the cable, and that rs-enumerate-devices lists it")
}

// decode copies the depth frame, the only one that was asked for, out of a set of frames.
func (c *camera) decode(f *depth.Frame, frames handle) error {
	rs := &calls{sdk: c.sdk}
	frame := rs.extractFrame(frames, 0, rs.e())
	if err := rs.err(); err != nil {
		return err
	}
	defer rs.releaseFrame(frame)
	var in intrinsics
	rs.streamIntrinsics(rs.frameStream(frame, rs.e()), &in, rs.e())
	data, size := rs.frameData(frame, rs.e()), rs.frameSize(frame, rs.e())
	step, unit := rs.frameStride(frame, rs.e()), rs.frameUnit(frame, rs.e())
	if err := rs.err(); err != nil {
		return err
	}
	if c.file != "" {
		f.Origin = depth.Recording
	}
	raw := depth.Raw{Data: unsafe.Slice(data, size), Width: int(in.width), Height: int(in.height), Step: int(step), Unit: depth.Decimal(unit)}
	var err error
	if raw.Intrinsics, err = in.convert(rs.modelName(in.model)); err != nil && c.calibration.Intrinsics.IsZero() {
		return err
	}
	if err := c.calibration.Decode(f, raw); err != nil {
		return err
	}
	return c.scene.Check(f)
}

func (in intrinsics) convert(model string) (depth.Intrinsics, error) {
	var coefficients [len(in.coefficients)]float64
	for i, k := range in.coefficients {
		coefficients[i] = float64(k)
	}
	distortion, err := depth.NewDistortion(model, coefficients[:])
	return depth.Intrinsics{
		Width: int(in.width), Height: int(in.height),
		Fx: float64(in.fx), Fy: float64(in.fy), Cx: float64(in.ppx), Cy: float64(in.ppy),
		Distortion: distortion,
	}, err
}
