package rtsp

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/depthwatch/depthwatch/depth"
)

// An image is a frame's bytes with what the stream's caps say about them.
type image struct {
	depth.Raw
	origin depth.Origin
}

// parseCaps reads GStreamer's description of a stream, such as
//
//	video/x-raw, format=(string)GRAY16_LE, width=(int)848, height=(int)480, fx=(double)425.1
//
// The fields fx, fy, cx, cy, depth-units and origin are depthwatch's own, added with capssetter.
func parseCaps(text string) (image, error) {
	kind, rest, _ := strings.Cut(strings.TrimRight(text, "\x00;"), ",")
	fields := make(map[string]string)
	for field := range strings.SplitSeq(rest, ",") {
		name, value, _ := strings.Cut(field, "=")
		if _, untyped, ok := strings.Cut(value, ")"); ok {
			value = untyped
		}
		fields[strings.TrimSpace(name)] = strings.Trim(value, ` "`)
	}
	if kind != "video/x-raw" || fields["format"] != "GRAY16_LE" {
		return image{}, notDepth(strings.TrimSpace(kind + " " + fields["format"]))
	}

	var fault error
	number := func(name string) float64 {
		value, err := strconv.ParseFloat(cmp.Or(fields[name], "0"), 64)
		if err != nil || !(value >= 0 && value < 1e9) {
			fault = fmt.Errorf("the stream's caps have %s=%.30q: give a positive number", name, fields[name])
			return 0
		}
		return value
	}
	described := image{origin: depth.Origin(cmp.Or(fields["origin"], string(depth.Camera)))}
	described.Width, described.Height = int(number("width")), int(number("height"))
	described.Unit = number("depth-units")
	in := depth.Intrinsics{Fx: number("fx"), Fy: number("fy"), Cx: number("cx"), Cy: number("cy")}
	if min(in.Fx, in.Fy, in.Cx, in.Cy) > 0 {
		described.Intrinsics = in
	}
	if o := described.origin; o != depth.Camera && o != depth.Recording && o != depth.Simulator {
		fault = errors.New("the origin in the stream's caps must be camera, recording or simulator")
	}
	return described, cmp.Or(fault, depth.CheckSize(described.Width, described.Height))
}

// with returns the image holding data, which must be exactly one frame.
func (i image) with(data []byte) (image, error) {
	// GStreamer pads rows to four bytes, except where a parser passes its input through.
	for _, step := range [...]int{2 * i.Width, (2*i.Width + 3) &^ 3} {
		if len(data) == step*i.Height {
			i.Data, i.Step = data, step
			return i, nil
		}
	}
	return image{}, fmt.Errorf("a buffer of %d bytes is not one %dx%d frame: put rawvideoparse before rtpgstpay", len(data), i.Width, i.Height)
}
