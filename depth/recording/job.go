package recording

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// stated is what a recording says about its frames. Zero values are not stated.
type stated struct {
	intrinsics depth.Intrinsics
	unit       float64
	// noIntrinsics says why there are none, in case the user gives none either.
	noIntrinsics error
}

// task is the part of a job that differs from one use to the next: an image file, a message or a fault.
type task struct {
	stated
	sensor    ros.Sensor
	placement depth.Placement
	path      string
	isImage   bool
	topic     container.Topic // of the message, if there is one
	time      time.Time
	err       error
	// progress is how much of its file lies before it, from 0 to 1.
	progress float64
}

// job is a task with the memory to carry it out.
type job struct {
	task
	filesDone   int
	poses       []depth.Report // that come before it
	notes       []string       // for [Options.Note]
	data        []byte         // the file or the message
	reader      messageReader
	picture     ros.Picture // of the type pictureType
	pictureType string
	frame       depth.Frame
	scan        depth.Scan
}

func (j *job) hasScan() bool  { return j.topic.Type == ros.LaserScanType }
func (j *job) hasFrame() bool { return j.isImage || j.topic.Type != "" && !j.hasScan() }

// decode makes the frame or the scan. It runs beside other jobs.
func (j *job) decode() {
	if j.hasScan() {
		j.err = j.decodeScan()
	}
	if j.err != nil || !j.hasFrame() {
		return
	}
	j.frame = depth.Frame{Pix: j.frame.Pix, Unit: j.unit, Intrinsics: j.intrinsics, Time: j.time, Origin: depth.Recording, Sensor: j.sensor.Name, Placement: j.placement}
	c := j.sensor.Calibration
	if j.isImage {
		j.frame.Name = j.path
		j.err = j.decodeFile(c)
	} else {
		j.err = j.decodeMessage(c.For(ros.IsRectified(j.topic.Name)))
	}
	if errors.Is(j.err, depth.ErrNoIntrinsics) && j.noIntrinsics != nil {
		j.err = &depth.CalibrationError{Err: j.noIntrinsics}
	}
}

func (j *job) unmarshal(into ros.Message) error {
	return j.reader.unmarshal(container.Message{Topic: j.topic, Data: j.data}, into)
}

func (j *job) decodeScan() error {
	var message ros.LaserScan
	j.scan = depth.Scan{Ranges: j.scan.Ranges, Time: j.time, Origin: depth.Recording, Sensor: j.sensor.Name, Placement: j.placement}
	if err := cmp.Or(j.unmarshal(&message), message.Decode(&j.scan)); err != nil {
		return fmt.Errorf("%s: %w", j.topic.Name, err)
	}
	return nil
}

func (j *job) decodeMessage(c depth.Calibration) error {
	if j.pictureType != j.topic.Type {
		j.picture, j.pictureType = ros.NewPicture(j.topic.Type), j.topic.Type
	}
	picture := j.picture
	if err := j.unmarshal(picture); err != nil {
		return err
	}
	// The user's unit comes first, then the image's own, then the stream's.
	if image, ok := picture.(*ros.Image); c.Unit == 0 && (!ok || image.Unit == 0) {
		c.Unit = j.unit
	}
	if err := picture.Decode(&j.frame, j.intrinsics, c); err != nil {
		return fmt.Errorf("%s: %w", j.topic.Name, err)
	}
	return nil
}
