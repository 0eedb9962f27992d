//go:build gocv

package capture

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	cv "gocv.io/x/gocv"

	"github.com/depthwatch/depthwatch/depth/gocv/internal/wire"
)

const (
	// depthScale is CAP_PROP_INTELPERC_DEPTH_SATURATION_VALUE, in which the RealSense backend tells its unit.
	depthScale cv.VideoCaptureProperties = 11003
	// pixelFormat is CAP_PROP_CODEC_PIXEL_FORMAT, and gray16le FFmpeg's code in it for 16-bit grey.
	pixelFormat cv.VideoCaptureProperties = 46
	gray16le                              = 'Y' | '1'<<8 | 16<<24
	// depthSink ends a pipeline. Without the caps, or with decodebin straight before them, OpenCV asks for 8 bits.
	depthSink = "queue ! video/x-raw,format=GRAY16_LE ! appsink"
)

// open always names the backend: left to choose, OpenCV turns 16 bits into 8-bit colour without a word.
func open(request wire.Request) (*input, error) {
	spec := request.Spec
	matches := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(spec) }
	switch {
	case matches(`^\d+$`):
		return openIndex(request)
	case matches(`^/dev/(video|v4l/|[^/]+$)|(^|/)video\d+$`):
		return openV4L2(spec, request)
	case isFile(spec) || !strings.Contains(spec, "!"):
		return openFile(spec, matches(`%\d*d`))
	}
	in := &input{recorded: matches(`\b(filesrc|multifilesrc|splitfilesrc|splitmuxsrc|imagesequencesrc|videotestsrc)\b|file://`)}
	return in, in.openPipeline(spec)
}

func isFile(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// openIndex prefers OpenCV's RealSense backend, which only a self-built OpenCV has.
func openIndex(request wire.Request) (*input, error) {
	if index, err := strconv.Atoi(request.Spec); err == nil && cv.VideoRegistry.HasBackend(cv.VideoCaptureRealsense) {
		in := new(input)
		if in.start(cv.VideoCaptureDeviceWithAPI(index, cv.VideoCaptureRealsense)) == nil {
			in.unit = in.video.Get(depthScale)
			return in, nil
		}
	}
	return openV4L2("/dev/video"+request.Spec, request)
}

func openV4L2(path string, request wire.Request) (*input, error) {
	// OpenCV does not say why it fails, so rule out the causes that pass.
	node, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, fmt.Errorf("%w: plug the camera in, and join the group video", err)
	}
	node.Close()
	video, err := cv.VideoCaptureFileWithAPI(path, cv.VideoCaptureV4L2)
	if err != nil {
		video.Close()
		return nil, fmt.Errorf("OpenCV cannot open %s: either another program holds it, or it offers only Z16, "+
			"which stock OpenCV cannot open; for a RealSense camera use the source realsense", path)
	}
	video.Set(cv.VideoCaptureConvertRGB, 0)
	in := &input{stamped: true, packed: agree(video, "Z16 ") || agree(video, "Y16 ")}
	if !in.packed {
		defer video.Close()
		return nil, hopeless("%s gives %q and offers neither Z16 nor Y16, so it is not depth: name the camera's depth node, or use the source realsense", path, video.CodecString())
	}
	if request.Width != 0 {
		video.Set(cv.VideoCaptureFrameWidth, float64(request.Width))
		video.Set(cv.VideoCaptureFrameHeight, float64(request.Height))
	}
	if request.FPS != 0 {
		video.Set(cv.VideoCaptureFPS, float64(request.FPS))
	}
	if format := video.CodecString(); format != "Z16 " && format != "Y16 " {
		defer video.Close()
		return nil, hopeless("%s has no depth at this size and rate: check gocv.width, gocv.height and gocv.fps", path)
	}
	if err := in.start(video, nil); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return in, nil
}

// agree asks a device for a pixel format, and reports whether it took it.
func agree(video *cv.VideoCapture, format string) bool {
	video.Set(cv.VideoCaptureFOURCC, video.ToCodec(format))
	return video.CodecString() == format
}

// openPipeline keeps the pipeline out of its errors, as it may hold a password.
func (in *input) openPipeline(pipeline string) error {
	if !cv.VideoRegistry.HasBackend(cv.VideoCaptureGstreamer) {
		return hopeless("this OpenCV has no GStreamer: build depthwatch-gocv with one that has, such as Debian's")
	}
	if !strings.Contains(pipeline, "appsink") {
		pipeline += " ! " + depthSink
	}
	// An appsink has no limit of its own, and would take in a whole file. The user's own value comes later, and wins.
	pipeline = regexp.MustCompile(`!\s*appsink\b`).ReplaceAllString(pipeline, "$0 max-buffers=2")
	if err := in.start(cv.VideoCaptureFileWithAPI(pipeline, cv.VideoCaptureGstreamer)); err != nil {
		return fmt.Errorf("the pipeline: %w: try it with gst-launch-1.0; it must carry 16 bits all the way, and end in `%s`", err, depthSink)
	}
	return nil
}

func openFile(path string, sequence bool) (*input, error) {
	in := &input{recorded: true}
	if sequence {
		if err := in.start(cv.VideoCaptureFileWithAPI(path, cv.VideoCaptureImages)); err != nil {
			return nil, hopeless("%s: %v: give 16-bit images that are numbered from 0 or 1", path, err)
		}
		return in, nil
	}
	if !isFile(path) {
		return nil, hopeless("gocv: takes a device such as /dev/video0, a pipeline with ! in it, a sequence such as depth/%%04d.png, or a file that exists")
	}
	video, err := cv.VideoCaptureFileWithAPI(path, cv.VideoCaptureFFmpeg)
	if err != nil || video.Get(pixelFormat) != gray16le {
		video.Close()
		return nil, hopeless("%s gives no 16-bit depth: it must be a video in gray16le, such as FFV1", path)
	}
	video.Set(cv.VideoCaptureConvertRGB, 0)
	if in.start(video, nil) == nil {
		return in, nil
	}
	// The FFmpeg backend of Debian's OpenCV 4.6 has only 8 bits. With no videoconvert, GStreamer is exact or fails.
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Clean(path)) + `"`
	if in.openPipeline("filesrc location="+quoted+" ! decodebin ! "+depthSink+" sync=false") != nil {
		return nil, hopeless("this OpenCV cannot read %s in 16 bits: install gstreamer1.0-libav, or a newer OpenCV", path)
	}
	return in, nil
}
