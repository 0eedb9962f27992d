package ros_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"log"
	"math"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/klauspost/compress/zstd"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/internal/tf"
	"github.com/depthwatch/depthwatch/depth/ros"
)

var little, big = binary.LittleEndian, binary.BigEndian

type wireForm struct {
	serialisation ros.Serialisation
	data          []byte
}

func wireForms(m fixture.Message) []wireForm {
	return []wireForm{{ros.ROS1, m.ROS1()}, {ros.CDR, m.CDR(little)}, {ros.CDR, m.CDR(big)}}
}

func decode(typeName string, form wireForm) (*depth.Frame, error) {
	f, picture := new(depth.Frame), ros.NewPicture(typeName)
	if err := ros.Unmarshal(form.serialisation, form.data, picture); err != nil {
		return nil, err
	}
	return f, picture.Decode(f, fixture.Intrinsics(), depth.Calibration{})
}

// packed is test frame 0 as the zstd transport sends it.
func packed(compress func(io.Writer) io.WriteCloser) fixture.Message {
	data := bytes.NewBuffer(fixture.Binary(little, uint32(fixture.Height), uint32(fixture.Width), uint8(0), uint32(2*fixture.Width), uint32(5), []byte("16UC1")))
	writer := compress(data)
	_, _ = writer.Write(depth.Bytes(fixture.Pixels(0))) // into memory
	writer.Close()
	return fixture.Compressed("zstd", data.Bytes())
}

// pictures holds test frame 0 in every lossless form.
func pictures() map[string]fixture.Message {
	pix := fixture.Pixels(0)
	png := fixture.PNG(fixture.Grey(pix))
	return map[string]fixture.Message{
		"16UC1":               fixture.Depth("16UC1", 0),
		"big-endian mono16":   fixture.Image("mono16", 1, fixture.Binary(big, pix)),
		"32FC1":               fixture.Image("32FC1", 0, fixture.Binary(little, fixture.Scaled[float32](pix, 1000))),
		"compressed":          fixture.Compressed("16UC1; png compressed ", png),
		"cv_bridge":           fixture.Compressed("png", png),
		"compressedDepth":     fixture.CompressedDepth("16UC1; compressedDepth png", 1e30, -3, png),
		"old compressedDepth": fixture.CompressedDepth("16UC1; compressedDepth", 0, 0, png),
		"oldest":              fixture.CompressedDepth("16UC1", 0, 0, png),
		"zstd, which is gzip": packed(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }),
		"zstd, as zlib":       packed(func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }),
		"zstd":                packed(func(w io.Writer) io.WriteCloser { encoder, _ := zstd.NewWriter(w); return encoder }),
		"RVL":                 fixture.CompressedDepth("16UC1; compressedDepth rvl", 0, 0, fixture.RVL(pix)),
	}
}

func TestEveryFormGivesTheSameFrame(t *testing.T) {
	for name, message := range pictures() {
		for i, form := range wireForms(message) {
			if f, err := decode(message.Type, form); err != nil || !slices.Equal(f.Pix, fixture.Pixels(0)) || f.Unit != depth.Millimetre {
				t.Errorf("%s, form %d: other pixels, another unit, or %v", name, i, err)
			}
			for size := 0; size < len(form.data); size += 13 {
				if _, err := decode(message.Type, wireForm{form.serialisation, form.data[:size]}); err == nil {
					t.Fatalf("%s, form %d: %d of %d bytes passed", name, i, size, len(form.data))
				}
			}
		}
	}
}

func TestRVLAsWorkedOutByHand(t *testing.T) {
	// One zero, then three readings. 9 is +9, zigzag 18, nibbles a2; 8 is -1, nibble 1; 8 again, nibble 0.
	m := ros.CompressedImage{Format: "16UC1; compressedDepth rvl", Data: fixture.Binary(little, [3]uint32{}, []uint32{2, 2, 0x13a21000})}
	var f depth.Frame
	in := depth.Intrinsics{Fx: 2, Fy: 2, Cx: 1, Cy: 1}
	if err := m.Decode(&f, in, depth.Calibration{}); err != nil || !slices.Equal(f.Pix, []uint16{0, 9, 8, 8}) {
		t.Errorf("got %v, %v", f.Pix, err)
	}
	m.Data[len(m.Data)-1] = 0x14 // one reading too many
	fixture.WantError(t, m.Decode(&f, in, depth.Calibration{}), "RVL")
}

func TestQuantisedFloatsComeBackWithinTheirStep(t *testing.T) {
	const a = 100 * 101 // the transport's defaults
	const b = 1 - a/10.0
	pix := fixture.Pixels(0)
	inverse := make([]uint16, len(pix))
	for i, value := range pix {
		if value != 0 {
			inverse[i] = uint16(a/(float64(value)/1000) + b)
		}
	}
	for codec, data := range map[string][]byte{"png": fixture.PNG(fixture.Grey(inverse)), "rvl": fixture.RVL(inverse)} {
		message := fixture.CompressedDepth("32FC1; compressedDepth "+codec, a, b, data)
		f, err := decode(message.Type, wireForms(message)[1])
		if err != nil || !slices.EqualFunc(f.Pix, pix, func(got, want uint16) bool { return got-want <= 2 && (got == 0) == (want == 0) }) {
			t.Errorf("%s: other distances, or %v", codec, err)
		}
	}
}

func TestTheSDKsTrailingUnitIsTaken(t *testing.T) {
	message := fixture.Depth("mono16", 0)
	message.Fields = append(message.Fields, float32(0.00025))
	if f, err := decode(message.Type, wireForms(message)[0]); err != nil || f.Unit != 0.00025 {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestOtherPicturesAreNotDepth(t *testing.T) {
	grey := fixture.PNG(image.NewGray(image.Rect(0, 0, fixture.Width, fixture.Height)))
	for i, message := range []fixture.Message{
		fixture.Depth("rgb8", 0),
		fixture.Depth("mono8", 0),
		fixture.Depth("bayer_rggb16", 0),
		fixture.Compressed("jpeg", []byte("\xff\xd8\xff")),
		fixture.Compressed("16UC1; jpeg compressed mono8", []byte("\xff\xd8\xff")),
		fixture.Compressed("16UC1; png compressed ", grey),
		fixture.Compressed("32FC1; png compressed ", fixture.PNG(fixture.Grey(fixture.Pixels(0)))),
		fixture.CompressedDepth("16UC1; compressedDepth png", 0, 0, grey),
	} {
		if _, err := decode(message.Type, wireForms(message)[1]); !errors.Is(err, depth.ErrNotDepth) {
			t.Errorf("message %d: got %v", i, err)
		}
	}
}

func TestAnImageInUseAllocatesNothing(t *testing.T) {
	var (
		m ros.Image
		f depth.Frame
	)
	data := fixture.Depth("16UC1", 0).CDR(little)
	if allocs := testing.AllocsPerRun(10, func() {
		if ros.Unmarshal(ros.CDR, data, &m) != nil || m.Decode(&f, fixture.Intrinsics(), depth.Calibration{}) != nil {
			t.Fatal("the image does not decode")
		}
	}); allocs != 0 {
		t.Errorf("%g allocations", allocs)
	}
}

func TestCameraInfoFromEveryTransport(t *testing.T) {
	want := fixture.Intrinsics()
	check := func(form string, m *ros.CameraInfo, err error) {
		t.Helper()
		if got, intrinsicsErr := m.Intrinsics(""); got != want {
			t.Errorf("%s: got %+v, %v, %v", form, got, err, intrinsicsErr)
		}
	}
	for i, form := range wireForms(fixture.CameraInfo("optical", want)) {
		m := new(ros.CameraInfo)
		check(fmt.Sprint("form ", i), m, ros.Unmarshal(form.serialisation, form.data, m))
	}
	k := []float64{want.Fx, 0, want.Cx, 0, want.Fy, want.Cy, 0, 0, 1}
	for _, key := range []string{"K", "k"} {
		fields := map[string]any{"width": want.Width, "height": want.Height, key: k}
		text, _ := json.Marshal(fields)
		m := new(ros.CameraInfo)
		check("JSON", m, json.Unmarshal(text, m))
		for _, fields[key] = range []any{k, cbor.Tag{Number: 86, Content: fixture.Binary(little, k)}} {
			data, _ := cbor.Marshal(fields)
			m = new(ros.CameraInfo)
			check("CBOR", m, cbor.Unmarshal(data, m))
		}
	}
}

func TestCameraInfoDescribesTheImageAsSent(t *testing.T) {
	m := ros.CameraInfo{
		Width: 640, Height: 480, DistortionModel: "plumb_bob", D: ros.Floats{0.1},
		K: ros.Floats{500, 0, 320, 0, 502, 240, 0, 0, 1}, P: ros.Floats{480, 0, 322, 0, 0, 482, 242, 0, 0, 0, 1, 0},
	}
	check := func(topic string, want depth.Intrinsics) {
		t.Helper()
		if got, err := m.Intrinsics(topic); got != want {
			t.Errorf("%s: got %+v, %v; want %+v", topic, got, err, want)
		}
	}
	lens := depth.Distortion{Lens: depth.BrownConrady, Coefficients: [8]float64{0.1}}
	check("/depth/image_raw", depth.Intrinsics{Width: 640, Height: 480, Fx: 500, Fy: 502, Cx: 320, Cy: 240, Distortion: lens})
	check("/depth/image_rect/compressedDepth", depth.Intrinsics{Width: 640, Height: 480, Fx: 480, Fy: 482, Cx: 322, Cy: 242})
	m.BinningX, m.BinningY, m.ROI = 2, 2, ros.RegionOfInterest{XOffset: 40, YOffset: 80, Width: 600, Height: 400}
	check("/binned", depth.Intrinsics{Width: 300, Height: 200, Fx: 250, Fy: 251, Cx: 140, Cy: 80, Distortion: lens})
	m.BinningX, m.BinningY, m.ROI = 0, 0, ros.RegionOfInterest{YOffset: 280, Width: 640, Height: 200}
	floorOnly, _ := m.Intrinsics("/cropped")
	if err := new(depth.Calibration).Decode(new(depth.Frame), depth.Raw{Data: make([]byte, 2*640*200), Width: 640, Height: 200, Intrinsics: floorOnly}); err != nil || floorOnly.Cy != -40 {
		t.Errorf("a crop without the principal point gave %+v, %v", floorOnly, err)
	}
	_, err := (&ros.CameraInfo{K: make(ros.Floats, 9)}).Intrinsics("")
	fixture.WantError(t, err, "uncalibrated", "--intrinsics")
}

var poseTypes = []string{
	"geometry_msgs/Pose2D", "geometry_msgs/Pose", "geometry_msgs/PoseStamped", "geometry_msgs/PoseWithCovarianceStamped", "nav_msgs/Odometry",
}

func TestEveryPoseTypeGivesTheSamePose(t *testing.T) {
	want := depth.Pose{X: 1.5, Y: -2, Theta: -2.5}
	for _, typeName := range poseTypes {
		for i, form := range wireForms(fixture.Pose(typeName, want)) {
			m := ros.NewLocator(typeName)
			err := ros.Unmarshal(form.serialisation, form.data, m)
			transform, _ := tf.From(m.Locate().Transform)
			if got := transform.Pose(); err != nil || got.X != want.X || got.Y != want.Y || math.Abs(got.Theta-want.Theta) > 1e-9 {
				t.Errorf("%s, form %d: got %+v, %v", typeName, i, got, err)
			}
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	seeds := []fixture.Message{
		fixture.CameraInfo("optical", fixture.Intrinsics()), fixture.Pose("nav_msgs/Odometry", depth.Pose{}),
		fixture.Cloud(fixture.Metres(0), false), fixture.Scan(1, 2), fixture.TF(fixture.Optical("a", "b")),
	}
	for _, message := range pictures() {
		seeds = append(seeds, message)
	}
	for _, message := range seeds {
		f.Add(false, message.ROS1())
		f.Add(true, message.CDR(little))
	}
	f.Fuzz(func(t *testing.T, cdr bool, data []byte) {
		form := wireForm{ros.ROS1, data}
		if cdr {
			form.serialisation = ros.CDR
		}
		for _, typeName := range []string{"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage", "sensor_msgs/msg/PointCloud2"} {
			if frame, err := decode(typeName, form); err == nil && frame.Validate() != nil {
				t.Errorf("%s gave a frame with %v", typeName, frame.Validate())
			}
		}
		for _, typeName := range poseTypes {
			_ = ros.Unmarshal(form.serialisation, data, ros.NewLocator(typeName))
		}
		_ = ros.Unmarshal(form.serialisation, data, new(ros.TFMessage))
		_ = ros.Unmarshal(form.serialisation, data, new(ros.LaserScan))
		var info ros.CameraInfo
		_ = ros.Unmarshal(form.serialisation, data, &info)
		if _, _ = info.Intrinsics("image_rect"); len(info.D) > len(data)/8+1 {
			t.Errorf("%d bytes gave %d coefficients", len(data), len(info.D))
		}
	})
}

// The same structs take rosbridge's JSON and serialised messages.
func Example() {
	var (
		info  ros.CameraInfo
		image ros.Image
		frame depth.Frame
	)
	if err := errors.Join(
		json.Unmarshal([]byte(`{"width": 2, "height": 1, "K": [2, 0, 1, 0, 2, 0.5, 0, 0, 1]}`), &info),
		json.Unmarshal([]byte(`{"width": 2, "height": 1, "encoding": "16UC1", "step": 4, "data": "3AXQBw=="}`), &image),
	); err != nil {
		log.Fatal(err)
	}
	intrinsics, err := info.Intrinsics("/camera/depth/image_raw")
	if err != nil {
		log.Fatal(err)
	}
	if err := image.Decode(&frame, intrinsics, depth.Calibration{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(frame.Pix, frame.Unit)
	// Output: [1500 2000] 0.001
}
