package natsio

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
)

// subjectRoot begins every subject.
const subjectRoot = "depthwatch."

// The last parts of an entity's subjects.
const (
	framesSubject  = "frames"
	cameraSubject  = "camera"
	clockSubject   = "clock"
	robotSubject   = "robot"
	summarySubject = "summary"
)

// The headers, matched in any letter case. docs/sources.md describes them.
const (
	widthHeader      = "Width"
	heightHeader     = "Height"
	stepHeader       = "Step"
	encodingHeader   = "Encoding"
	unitHeader       = "Unit"
	intrinsicsHeader = "Intrinsics"
	sizeHeader       = "Calibrated-Size"
	lensHeader       = "Lens"
	distortionHeader = "Distortion"
	originHeader     = "Origin"
	timeHeader       = "Time"
	senderHeader     = "Sender"
	placementHeader  = "Placement"
	aboveHeader      = "Placement-Above"
	anglesHeader     = "Angles"
	limitsHeader     = "Limits"
	topicHeader      = "Topic" // of a CameraInfo: the images' ROS topic, whose name tells whether they are rectified
)

// captured returns the time to send with a reading. That of a recording or the simulator may be on any
// clock and start again, so such a reading counts as just arrived, as one with no time does.
func captured(t time.Time, lag time.Duration, origin depth.Origin) time.Time {
	if t.IsZero() || origin == depth.Recording || origin == depth.Simulator {
		return time.Now().Add(-lag)
	}
	return t
}

// sensorHeader has what frames and scans share.
func sensorHeader(t time.Time, lag time.Duration, origin depth.Origin, at depth.Placement) nats.Header {
	h := timeHeaderOf(captured(t, lag, origin))
	h.Set(originHeader, string(cmp.Or(origin, depth.Camera)))
	if at.Known {
		h.Set(placementHeader, formatNumbers(at.X, at.Y, at.Z, at.Yaw, at.Pitch, at.Roll))
	}
	if at.FromFloor {
		h.Set(aboveHeader, "floor")
	}
	return h
}

func timeHeaderOf(t time.Time) nats.Header {
	return nats.Header{timeHeader: {strconv.FormatFloat(float64(depth.UnixTimeOf(t)), 'f', 6, 64)}}
}

func scanHeader(s *depth.Scan) nats.Header {
	h := sensorHeader(s.Time, s.Lag, s.Origin, s.Placement)
	h.Set(anglesHeader, formatNumbers(s.AngleMin, s.AngleStep))
	h.Set(limitsHeader, formatNumbers(s.RangeMin, min(s.RangeMax, math.MaxInt32)))
	return h
}

func frameHeader(f *depth.Frame) nats.Header {
	in, h := f.Intrinsics, sensorHeader(f.Time, f.Lag, f.Origin, f.Placement)
	h.Set(widthHeader, strconv.Itoa(f.Width))
	h.Set(heightHeader, strconv.Itoa(f.Height))
	h.Set(unitHeader, formatNumbers(f.Unit))
	h.Set(intrinsicsHeader, formatNumbers(in.Fx, in.Fy, in.Cx, in.Cy))
	if f.Stride != f.Width {
		h.Set(stepHeader, strconv.Itoa(2*f.Stride))
	}
	if in.Width != 0 {
		h.Set(sizeHeader, fmt.Sprintf("%d,%d", in.Width, in.Height))
	}
	if in.Distortion != (depth.Distortion{}) {
		h.Set(distortionHeader, formatNumbers(in.Distortion.Coefficients[:]...))
	}
	if in.Distortion.Lens == depth.Equidistant {
		h.Set(lensHeader, "equidistant")
	}
	return h
}

// formatNumbers writes the fewest digits that read back as the same values.
func formatNumbers(values ...float64) string {
	var text []byte
	for _, value := range values {
		text = append(strconv.AppendFloat(text, value, 'g', -1, 64), ',')
	}
	return string(text[:len(text)-1])
}

// headerReader reads a frame's headers and keeps the first fault. An absent header reads as zero.
type headerReader struct {
	header nats.Header
	err    error
}

func (r *headerReader) text(name string) string {
	for key, values := range r.header {
		if strings.EqualFold(key, name) && len(values) > 0 {
			return strings.TrimSpace(values[0])
		}
	}
	return ""
}

func (r *headerReader) refuse(name, rule string) {
	if r.err == nil {
		r.err = fmt.Errorf("the %s header is %.60q: give %s", name, r.text(name), rule)
	}
}

// numbers reads a list with commas between, of at least the given length, into values.
func (r *headerReader) numbers(name, rule string, least int, values []float64) {
	text := r.text(name)
	if text == "" {
		return
	}
	count := 0
	for field := range strings.SplitSeq(text, ",") {
		value, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(value) || math.Abs(value) > math.MaxInt32 || count == len(values) {
			r.refuse(name, rule)
			return
		}
		values[count] = value
		count++
	}
	if count < least {
		r.refuse(name, rule)
	}
}

func (r *headerReader) count(name string) int {
	text := r.text(name)
	value, err := strconv.ParseUint(text, 10, 31)
	if text != "" && err != nil {
		r.refuse(name, "a whole number")
	}
	return int(value)
}

func (r *headerReader) origin() depth.Origin {
	origin := depth.Origin(strings.ToLower(r.text(originHeader)))
	if !slices.Contains([]depth.Origin{"", depth.Camera, depth.Recording, depth.Simulator}, origin) {
		r.refuse(originHeader, "camera, recording or simulator")
	}
	return cmp.Or(origin, depth.Camera)
}

// time leaves a faulty value out of its error, as that would be another with every frame.
func (r *headerReader) time() time.Time {
	text := r.text(timeHeader)
	seconds, err := strconv.ParseFloat(cmp.Or(text, "0"), 64)
	if stamp := depth.UnixTime(seconds); err == nil && stamp.Validate() == nil {
		return stamp.Time()
	}
	r.err = cmp.Or(r.err, errors.New("the Time header must be Unix seconds with a decimal point, not milliseconds, nanoseconds or a date"))
	return time.Time{}
}

func (r *headerReader) placement() depth.Placement {
	var v [6]float64
	r.numbers(placementHeader, "x,y,z,yaw,pitch,roll in metres and degrees", len(v), v[:])
	above := strings.ToLower(r.text(aboveHeader))
	if above != "" && above != "base" && above != "floor" {
		r.refuse(aboveHeader, "base or floor")
	}
	if r.text(placementHeader) == "" {
		return depth.Placement{}
	}
	return depth.Placement{Known: true, X: v[0], Y: v[1], Z: v[2], Yaw: v[3], Pitch: v[4], Roll: v[5], FromFloor: above == "floor"}
}

func (r *headerReader) unit() float64 {
	var unit [1]float64
	r.numbers(unitHeader, "metres, such as 0.001", 1, unit[:])
	return unit[0]
}

func (r *headerReader) intrinsics() depth.Intrinsics {
	var k [4]float64
	var size [2]float64
	var coefficients [8]float64
	r.numbers(intrinsicsHeader, "fx,fy,cx,cy", len(k), k[:])
	r.numbers(sizeHeader, "width,height", len(size), size[:])
	r.numbers(distortionHeader, "4 to 8 coefficients with commas between", 4, coefficients[:])
	distortion, err := depth.NewDistortion(r.text(lensHeader), coefficients[:])
	if err != nil {
		r.refuse(lensHeader, "plumb_bob, rational_polynomial or equidistant")
	}
	if k == [4]float64{} {
		return depth.Intrinsics{}
	}
	return depth.Intrinsics{Width: int(size[0]), Height: int(size[1]), Fx: k[0], Fy: k[1], Cx: k[2], Cy: k[3], Distortion: distortion}
}

// pixels describes a payload of raw pixels, and refuses one whose length belies its headers:
// floats or colour read as 16-bit depth would give plausible nonsense.
func (r *headerReader) pixels(data []byte) (depth.Raw, error) {
	raw := depth.Raw{Data: data, Width: r.count(widthHeader), Height: r.count(heightHeader), Step: r.count(stepHeader)}
	switch strings.ToLower(r.text(encodingHeader)) {
	case "", "16uc1", "mono16":
	case "32fc1":
		raw.Encoding = depth.Float32
	default:
		r.refuse(encodingHeader, "16UC1 or 32FC1, as nothing else is depth")
	}
	if err := cmp.Or(r.err, depth.CheckSize(raw.Width, raw.Height)); err != nil {
		return raw, err
	}
	if want := cmp.Or(raw.Step, raw.Encoding.Size()*raw.Width) * raw.Height; len(data) > want {
		return raw, fmt.Errorf("a frame of %dx%d has %d bytes where %d are expected: check its Width, Height, Encoding and Step headers", raw.Width, raw.Height, len(data), want)
	}
	return raw, nil
}

// ranges reads a payload of raw ranges into s.
func (r *headerReader) ranges(s *depth.Scan, data []byte) error {
	var angles, limits [2]float64
	r.numbers(anglesHeader, "the first beam's angle and the step to the next, in radians", len(angles), angles[:])
	if r.numbers(limitsHeader, "min,max in metres", len(limits), limits[:]); r.text(limitsHeader) == "" {
		r.refuse(limitsHeader, "min,max in metres")
	}
	if r.err != nil {
		return r.err
	}
	if len(data)%4 != 0 || len(data) > 4*depth.MaxBeams {
		return fmt.Errorf("a scan of %d bytes is refused: send up to %d ranges as 32-bit floats", len(data), depth.MaxBeams)
	}
	s.AngleMin, s.AngleStep, s.RangeMin, s.RangeMax = angles[0], angles[1], limits[0], limits[1]
	s.Ranges = slices.Grow(s.Ranges[:0], len(data)/4)[:len(data)/4]
	if _, err := binary.Decode(data, binary.LittleEndian, s.Ranges); err != nil {
		return err
	}
	return s.Validate()
}
