package natsio_test

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

const token = "test-token"

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// host takes frames however late, so that a test's only one outlasts a pause of the machine.
func host(tb testing.TB) *natsio.Conn {
	tb.Helper()
	return hostWithin(tb, 0)
}

func hostWithin(tb testing.TB, maxLag time.Duration) *natsio.Conn {
	tb.Helper()
	conn, err := natsio.Host(natsio.Options{Listen: "127.0.0.1:0", MaxLag: maxLag}, "robot", token)
	must(tb, err)
	tb.Cleanup(func() { conn.Close() })
	return conn
}

func connect(tb testing.TB, options natsio.Options, entity string) *natsio.Conn {
	tb.Helper()
	conn, err := natsio.Connect(options, entity)
	must(tb, err)
	tb.Cleanup(func() { conn.Close() })
	testenv.Eventually(tb, "NATS is there", func() bool { return conn.Problem() == nil })
	return conn
}

// stranger connects as a publisher in another language would.
func stranger(tb testing.TB, sidecar *natsio.Conn) *nats.Conn {
	tb.Helper()
	return strangerAt(tb, sidecar.URL())
}

func strangerAt(tb testing.TB, url string) *nats.Conn {
	tb.Helper()
	client, err := nats.Connect(url, nats.Token(token), nats.Timeout(time.Minute), nats.NoReconnect())
	must(tb, err)
	tb.Cleanup(client.Close)
	return client
}

// frame makes a message from pairs of header names and values.
func frame(data []byte, headers ...string) *nats.Msg {
	message := &nats.Msg{Subject: "depthwatch.robot.frames", Header: nats.Header{}, Data: data}
	for i := 0; i < len(headers); i += 2 {
		message.Header.Set(headers[i], headers[i+1])
	}
	return message
}

// cdr serialises fields as ROS 2 does.
func cdr(fields ...any) []byte {
	var body []byte
	add := func(value any) {
		size := binary.Size(value)
		body = append(body, make([]byte, (size-len(body)%size)%size)...)
		body, _ = binary.Append(body, binary.LittleEndian, value)
	}
	for _, field := range fields {
		switch field := field.(type) {
		case int:
			add(uint32(field))
		case string:
			add(uint32(len(field) + 1))
			body = append(append(body, field...), 0)
		case []byte:
			add(uint32(len(field)))
			body = append(body, field...)
		case []float64:
			for _, value := range field {
				add(value)
			}
		default:
			add(field)
		}
	}
	return append([]byte{0, 1, 0, 0}, body...)
}

func rosImage(width, height int, encoding string, data []byte) []byte {
	return cdr(1, 2, "camera", height, width, encoding, uint8(0), len(data)/height, data)
}

func TestEverythingAboutAFrameCrosses(t *testing.T) {
	sidecar := host(t)
	source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
	sender := connect(t, natsio.Options{URL: sidecar.URL(), Token: token}, "robot")

	plain, largest, replayed := livetest.Frame(1280, 720, 1), livetest.Frame(2048, 2048, 2), livetest.Frame(211, 121, 3)
	replayed.Origin, replayed.Unit = depth.Recording, 1.0/5000
	replayed.Intrinsics = depth.Intrinsics{
		Width: 211, Height: 121, Fx: 100.0 / 3, Fy: math.Pi * 10, Cx: 20, Cy: 60,
		Distortion: depth.Distortion{Lens: depth.Equidistant, Coefficients: [8]float64{0.1, -1e-9}},
	}
	for _, f := range []*depth.Frame{plain, largest, replayed} {
		must(t, sender.PublishFrame(f))
		livetest.Expect(t, source, f)
	}

	packed := livetest.Frame(10, 8, 4)
	packed.Origin = depth.Simulator
	padded := *packed
	padded.Stride, padded.Pix = 13, make([]uint16, 7*13+10)
	for v := range padded.Height {
		copy(padded.Row(v), packed.Row(v))
	}
	must(t, sender.PublishFrame(&padded))
	livetest.Expect(t, source, packed)
}

func TestFloatsWithHeadersInLowerCase(t *testing.T) {
	sidecar := host(t)
	source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
	want := livetest.Frame(1280, 720, 1)
	want.Intrinsics = depth.Intrinsics{Fx: 640, Fy: 641, Cx: 639.5, Cy: 359.5}
	var floats []byte
	for i := range want.Pix {
		want.Pix[i] /= 4
		floats = binary.LittleEndian.AppendUint32(floats, math.Float32bits(float32(want.Pix[i])/1000))
	}
	must(t, stranger(t, sidecar).PublishMsg(frame(floats, "width", "1280", "height", "720", "encoding", "32fc1", "intrinsics", "640, 641, 639.5, 359.5")))
	livetest.Expect(t, source, want)
}

func TestROSMessages(t *testing.T) {
	sidecar := host(t)
	source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
	relay := stranger(t, sidecar)
	want := livetest.Frame(64, 48, 1)
	want.Intrinsics = depth.Intrinsics{Width: 64, Height: 48, Fx: 50, Fy: 51, Cx: 31, Cy: 23}
	image := frame(rosImage(64, 48, "16UC1", depth.Bytes(want.Pix)))

	must(t, relay.PublishMsg(image))
	livetest.Problem(t, source, "a CameraInfo to depthwatch.robot.camera")

	k, p := []float64{60, 0, 30, 0, 61, 22, 0, 0, 1}, []float64{50, 0, 31, 0, 0, 51, 23, 0, 0, 0, 1, 0}
	must(t, relay.PublishMsg(&nats.Msg{
		Subject: "depthwatch.robot.camera",
		Header:  nats.Header{"Topic": {"/depth/image_rect_raw"}},
		Data:    cdr(1, 2, "camera", 48, 64, "plumb_bob", 5, make([]float64, 5), k, make([]float64, 9), p, 0, 0, 0, 0, 0, 0, uint8(0)),
	}))
	testenv.Eventually(t, "a frame has met the CameraInfo", func() bool {
		must(t, relay.PublishMsg(image))
		return source.Health().Received > 0
	})
	livetest.Expect(t, source, want)
}

func TestBadFramesAreRefusedByName(t *testing.T) {
	sidecar := host(t)
	source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
	client := stranger(t, sidecar)
	good := livetest.Frame(64, 48, 1)
	pixels := depth.Bytes(good.Pix)
	sized := func(data []byte, headers ...string) *nats.Msg {
		return frame(data, append([]string{"Width", "64", "Height", "48", "Intrinsics", "50,50,32,24"}, headers...)...)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	tests := map[string]*nats.Msg{
		"65535x65535 is refused":     sized(pixels, "Width", "65535", "Height", "65535"),
		"65535x4096 is refused":      frame(cdr(1, 2, "", 4096, 65535, "16UC1", uint8(0), 2*65535, pixels)),
		"do not fill":                sized(pixels[1:]),
		"where 6144 are expected":    sized(append(pixels, pixels...)),
		"Width header is \"-64\"":    sized(pixels, "Width", "-64"),
		"nothing else is depth":      sized(pixels, "Encoding", "yuyv"),
		"the encoding is \"rgb8\"":   frame(rosImage(32, 32, "rgb8", pixels[:32*32*3])),
		"needs Width and Height":     frame(pixels),
		"give fx,fy,cx,cy":           sized(pixels, "Intrinsics", "50,50,32"),
		"Unit header is \"NaN\"":     sized(pixels, "Unit", "NaN"),
		"the whole scene lies":       sized(pixels, "Unit", "1"),
		"another image size":         sized(pixels, "Intrinsics", "50,50,64,48"),
		"intrinsics are for 128x96":  sized(pixels, "Calibrated-Size", "128,96"),
		"not milliseconds":           sized(pixels, "Time", "1798893859000"),
		"x,y,z,yaw":                  sized(pixels, "Placement", "0,0,1"),
		"32-bit floats":              frame(pixels[:7], "Angles", "0,0.1", "Limits", "0,10"),
		"Limits header":              frame(pixels[:8], "Angles", "0,0.1"),
		"name the lidar":             frame(pixels[:8], "Angles", "0,0.1", "Limits", "0,10"),
		"camera, recording or simul": sized(pixels, "Origin", "replay"),
	}
	for problem, message := range tests {
		must(t, client.PublishMsg(message))
		livetest.Problem(t, source, problem)
	}
	runtime.ReadMemStats(&after)
	if health := source.Health(); health.Received != 0 || health.Refused != uint64(len(tests)) || after.TotalAlloc-before.TotalAlloc > 32<<20 {
		t.Errorf("health is %+v after allocating %d bytes", health, after.TotalAlloc-before.TotalAlloc)
	}
}

func TestFloodLeavesTheNewestFrame(t *testing.T) {
	const count = 200
	sidecar := host(t)
	options := natsio.Options{URL: sidecar.URL(), Token: token}
	inside := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
	outside := livetest.Opened(t)(connect(t, options, "robot").Open(depth.Calibration{}))
	sender, f := connect(t, options, "robot"), livetest.Frame(160, 120, 1)
	for i := range count {
		f.Pix[0] = uint16(i)
		must(t, sender.PublishFrame(f))
	}
	for _, source := range []depth.LiveSource{inside, outside} {
		testenv.Eventually(t, "every frame is counted", func() bool { return source.Health().Received == count })
		livetest.Expect(t, source, f)
		if health := source.Health(); health != (depth.Health{Received: count, Dropped: count - 1, Lag: health.Lag}) {
			t.Errorf("health is %+v", health)
		}
	}
}

func TestStarvedSubscriberComesBack(t *testing.T) {
	sidecar := host(t)
	starved, last := make(chan struct{}), livetest.Frame(64, 48, 2)
	source := livetest.Opened(t)(sidecar.Open(depth.Calibration{Nominal: func(int, int) (depth.Intrinsics, error) {
		<-starved
		return depth.Intrinsics{}, nil
	}}))
	feed := sync.OnceFunc(func() { close(starved) })
	defer feed()
	client := stranger(t, sidecar)
	_, err := client.Subscribe("depthwatch.robot.frames", func(*nats.Msg) {}) // so that they go through the server
	must(t, err)
	for range 12 { // more than the server keeps for one subscriber
		must(t, client.PublishMsg(frame(make([]byte, 1280*720*2), "Width", "1280", "Height", "720")))
	}
	must(t, client.FlushTimeout(time.Minute))
	feed()
	testenv.Eventually(t, "frames come again", func() bool {
		must(t, sidecar.PublishFrame(last))
		return source.Health().Received > 0
	})
	livetest.Expect(t, source, last)
}

func TestReportsAndEntitiesStayApart(t *testing.T) {
	sidecar := host(t)
	reports := livetest.Opened(t)(sidecar.OpenReports())
	options := natsio.Options{URL: sidecar.URL(), Token: token}
	other, own := connect(t, options, "other"), connect(t, options, "robot")
	must(t, other.PublishReport(depth.Report{Waypoint: "elsewhere"}))
	must(t, other.Flush())

	want := depth.Report{Pose: &depth.Pose{X: 1, Y: 2, Theta: 3}, Waypoint: "3", Progress: new(0.6), Origin: depth.Simulator}
	must(t, own.PublishFrame(livetest.Frame(64, 48, 1)))
	must(t, own.PublishReport(want))
	if diff := cmp.Diff(want, livetest.Report(t, reports)); diff != "" || reports.Health() != (depth.Health{}) {
		t.Errorf("health is %+v, and the report differs:\n%s", reports.Health(), diff)
	}

	client := stranger(t, sidecar)
	for report, answer := range map[string]string{`{"waypoint":4}`: "ok", `{"progress":60}`: "0 to 1", `{"waypont":4}`: "waypont"} {
		reply, err := client.Request("depthwatch.robot.robot", []byte(report), time.Minute)
		if must(t, err); !strings.Contains(string(reply.Data), answer) {
			t.Errorf("%s is answered with %q, want %q", report, reply.Data, answer)
		}
	}
}

func TestSummariesGoOutInOrder(t *testing.T) {
	sidecar := host(t)
	client := stranger(t, sidecar)
	subscription, err := client.SubscribeSync("depthwatch.robot.summary")
	must(t, err)
	must(t, client.FlushTimeout(time.Minute))
	reused := []byte("0")
	for i := range byte(10) {
		reused[0] = '0' + i
		sidecar.PublishSummary(reused)
	}
	for want := range 10 {
		message, err := subscription.NextMsg(time.Minute)
		must(t, err)
		var got int
		if must(t, json.Unmarshal(message.Data, &got)); got != want {
			t.Fatalf("got summary %d, want %d", got, want)
		}
	}
}
