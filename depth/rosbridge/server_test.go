package rosbridge_test

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/fxamacker/cbor/v2"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/rosbridge"
)

// fields is a ROS message or a rosbridge operation, written as the specification writes them.
type fields = map[string]any

// A robot is a rosbridge server that a test speaks for.
type robot struct {
	t        *testing.T
	url      string
	down     atomic.Bool
	accepted chan caller
	conn     *websocket.Conn

	// The status topic is published on the connection that asks for it.
	statusTopic    string
	acceptedStatus chan caller
	statusConn     *websocket.Conn
}

// A caller is a connection, with its first operation.
type caller struct {
	conn  *websocket.Conn
	first fields
}

func newRobot(t *testing.T) *robot {
	r := &robot{t: t, accepted: make(chan caller, 16), acceptedStatus: make(chan caller, 16)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.down.Load() {
			panic(http.ErrAbortHandler)
		}
		var first fields
		conn, err := websocket.Accept(w, request, nil)
		if err != nil || wsjson.Read(t.Context(), conn, &first) != nil {
			return
		}
		if topic, _ := first["topic"].(string); strings.HasSuffix(topic, "status") {
			r.acceptedStatus <- caller{conn, first}
		} else {
			r.accepted <- caller{conn, first}
		}
	}))
	t.Cleanup(server.Close)
	r.url = strings.Replace(server.URL, "http", "ws", 1)
	return r
}

func (r *robot) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// open connects a source, and returns its subscriptions by topic.
func (r *robot) open(options rosbridge.Options) (depth.LiveSource, map[string]fields) {
	r.t.Helper()
	source := livetest.Opened(r.t)(rosbridge.Open(r.url, options, depth.Calibration{}))
	last := options.Image
	for _, sensor := range options.Sensors {
		last = sensor.Topic
	}
	subscriptions := r.accept(last)
	if options.Status.Topic != "" {
		subscriptions[options.Status.Topic] = r.acceptStatus()
	}
	return source, subscriptions
}

func (r *robot) await(callers <-chan caller) (c caller) {
	r.t.Helper()
	select {
	case c = <-callers:
		r.t.Cleanup(func() { _ = c.conn.CloseNow() }) // it may be closed already
	case <-time.After(time.Minute):
		r.t.Fatal("nobody connected")
	}
	return c
}

// acceptStatus takes the status topic's connection, and returns its subscription.
func (r *robot) acceptStatus() fields {
	r.t.Helper()
	c := r.await(r.acceptedStatus)
	r.statusConn, r.statusTopic = c.conn, c.first["topic"].(string)
	go r.readOn(c.conn)
	return c.first
}

// accept takes a connection, and its subscriptions up to that of the last sensor.
func (r *robot) accept(last string) map[string]fields {
	r.t.Helper()
	c := r.await(r.accepted)
	r.conn = c.conn
	subscriptions := map[string]fields{c.first["topic"].(string): c.first}
	for subscriptions[last] == nil {
		operation := r.subscription()
		subscriptions[operation["topic"].(string)] = operation
	}
	return subscriptions
}

// subscription reads the next operation, which must be a subscribe as section 3.3.4 gives it.
func (r *robot) subscription() (operation fields) {
	r.t.Helper()
	r.must(wsjson.Read(r.t.Context(), r.conn, &operation))
	allowed := []string{"op", "id", "topic", "type", "throttle_rate", "queue_length", "fragment_size", "compression"}
	unknown := slices.DeleteFunc(slices.Collect(maps.Keys(operation)), func(key string) bool { return slices.Contains(allowed, key) })
	if operation["op"] != "subscribe" || len(unknown) > 0 || operation["queue_length"].(float64) < 1 {
		r.t.Fatalf("the client sent %v", operation)
	}
	return operation
}

// answerPings lets the server read on, which is when it answers.
func (r *robot) answerPings() { go r.readOn(r.conn) }

func (r *robot) readOn(conn *websocket.Conn) {
	for err := error(nil); err == nil; {
		_, _, err = conn.Read(r.t.Context())
	}
}

func (r *robot) connFor(topic string) *websocket.Conn {
	if topic == r.statusTopic {
		return r.statusConn
	}
	return r.conn
}

func (r *robot) send(text string) {
	r.t.Helper()
	r.must(r.conn.Write(r.t.Context(), websocket.MessageText, []byte(text)))
}

func (r *robot) json(topic string, message any) string {
	text, err := json.Marshal(fields{"op": "publish", "topic": topic, "msg": message})
	r.must(err)
	return string(text)
}

func (r *robot) publish(topic string, message any) {
	r.t.Helper()
	r.must(r.connFor(topic).Write(r.t.Context(), websocket.MessageText, []byte(r.json(topic, message))))
}

func (r *robot) publishCBOR(topic string, message any) {
	r.t.Helper()
	data, err := cbor.Marshal(fields{"op": "publish", "topic": topic, "msg": message})
	r.must(errors.Join(err, r.connFor(topic).Write(r.t.Context(), websocket.MessageBinary, data)))
}

// testFrame has the intrinsics that cameraInfo gives it.
func testFrame(width, height int, seed uint64) *depth.Frame {
	f := livetest.Frame(width, height, seed)
	f.Intrinsics.Width, f.Intrinsics.Height = width, height
	return f
}

// cameraInfo names its matrix k, or K as in ROS 1.
func cameraInfo(f *depth.Frame, k string) fields {
	in := f.Intrinsics
	return fields{"width": f.Width, "height": f.Height, "distortion_model": "plumb_bob", k: []float64{in.Fx, 0, in.Cx, 0, in.Fy, in.Cy, 0, 0, 1}}
}

func imageMessage(f *depth.Frame) fields {
	return fields{
		"header": fields{"frame_id": "camera", "stamp": fields{"sec": 0, "nanosec": 0}},
		"width":  f.Width, "height": f.Height, "encoding": "16UC1", "is_bigendian": 0, "step": 2 * f.Width, "data": depth.Bytes(f.Pix),
	}
}
