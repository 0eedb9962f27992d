package natsio

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// A receiver takes one sensor's messages to its slot.
type receiver struct {
	source      *source
	name        string
	subject     string
	slot        *depth.Slot
	backlog     *backlog
	calibration depth.Calibration
	camera      atomic.Pointer[camera]

	mu    sync.Mutex // each publisher may have a goroutine of its own
	next  payload
	scene depth.SceneCheck
	mix   mixCheck
}

// camera is what the last message on the camera subject gave.
type camera struct {
	intrinsics depth.Intrinsics
	err        error
}

func newReceiver(s *source, name string, calibration depth.Calibration) *receiver {
	r := &receiver{
		source: s, name: name, subject: s.conn.subject(framesSubject, name),
		slot: s.Sensor(name), calibration: calibration,
	}
	r.backlog = s.backlogOf(r.subject)
	r.camera.Store(new(camera))
	return r
}

// onFrame takes a message from an outside server.
func (r *receiver) onFrame(message *nats.Msg) {
	// NATS keeps the old and drops the new when its reader lags. The count includes this message.
	if pending, _, _ := message.Sub.Pending(); pending > 1 {
		r.slot.Skip()
	} else {
		r.take(message)
	}
}

func (r *receiver) take(message *nats.Msg) {
	r.mu.Lock()
	defer r.mu.Unlock()
	arrived, next := time.Now(), &r.next
	if err := r.read(message, arrived); err != nil {
		r.slot.Refuse(err)
		return
	}
	capture := r.source.Clock().Date(r.subject, next.stamp, arrived)
	capture.Lag = max(capture.Lag, r.backlog.beyond(r.source.conn.maxLag)) // for which the slot refuses it
	// The slot's memory and the payload's change places.
	if next.isScan {
		r.slot.PutScan(capture, func(s *depth.Scan) error {
			*s, next.scan = next.scan, *s
			return nil
		})
	} else {
		r.slot.PutFrame(capture, func(f *depth.Frame) error {
			*f, next.frame = next.frame, *f
			return r.scene.Check(f)
		})
	}
}

func (r *receiver) read(message *nats.Msg, arrived time.Time) error {
	camera := r.camera.Load()
	switch err := r.next.decode(message, camera.intrinsics, r.calibration); {
	case errors.Is(err, depth.ErrNoIntrinsics):
		return cmp.Or(camera.err, fmt.Errorf("%w; or send an Intrinsics header, or a CameraInfo to %s", err, r.source.conn.subject(cameraSubject, r.name)))
	case err != nil:
		return err
	case r.next.isScan && r.name == "":
		return fmt.Errorf("a scan came on the main camera's subject: name the lidar under the setting `sensors`, and publish it on %s.NAME", r.subject)
	case r.mix.mixed(&r.next, arrived):
		return fmt.Errorf("two sensors are published on %s: name each further one under the setting `sensors`, and publish it on %s",
			r.subject, r.source.conn.subject(framesSubject, "NAME"))
	}
	return nil
}

func (r *receiver) onCamera(message *nats.Msg) {
	var info ros.CameraInfo
	var c camera
	if c.err = ros.Unmarshal(ros.CDR, message.Data, &info); c.err == nil {
		headers := headerReader{header: message.Header}
		c.intrinsics, c.err = info.Intrinsics(headers.text(topicHeader))
	}
	r.camera.Store(&c)
}
