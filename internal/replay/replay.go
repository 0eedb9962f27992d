// Package replay summarises recordings as fast as they can be read.
package replay

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/recording"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/picture"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// Options say what to write.
type Options struct {
	JSON bool // JSON Lines in place of text
	// PNG, if set, is a folder for a picture of each of the main camera's frames. They are numbered on from one recording to the next.
	PNG string
	// Progress, if set, is told after each frame how far the recording has been read.
	Progress func(done, total int64)
}

// line is the summary after one frame or scan, in JSON.
type line struct {
	*summarize.Summary
	Origin depth.Origin      `json:"origin"`
	Sensor string            `json:"sensor,omitzero"` // empty for the main camera
	Frame  int               `json:"frame"`           // counted from 0 for each sensor in each recording
	File   string            `json:"file,omitzero"`
	Events []summarize.Event `json:"events"` // since the line before
}

// Summarize writes a line for each frame of each recording among spec's paths. Nothing is
// remembered from one recording to the next, and one that fails does not keep the others from being read.
func Summarize(ctx context.Context, out io.Writer, spec source.Spec, options Options) error {
	r := replayer{Options: options, out: bufio.NewWriter(out), started: time.Now()}
	var failures []error
	for _, spec.Args = range recording.Group(spec.Args) {
		failures = append(failures, r.replay(ctx, spec))
	}
	return errors.Join(append(failures, r.out.Flush())...)
}

type replayer struct {
	Options
	out      *bufio.Writer
	started  time.Time
	pictures int // saved so far
}

func (r *replayer) replay(ctx context.Context, spec source.Spec) error {
	if !configs.IsRecording(spec.Name()) {
		return fmt.Errorf("%s is a live source: use `depthwatch run`, or write ./ before a path of that name", spec.Kind())
	}
	options, err := spec.SummaryOptions()
	if err != nil {
		return err
	}
	summarizer, err := summarize.New(options)
	if err != nil {
		return err
	}
	frames, err := spec.Recording()
	if err != nil {
		return err
	}
	defer frames.Close()

	for name, sensor := range spec.Settings.Sensors.All() {
		if sensor.Source != "" && !configs.IsRecording(sensor.Source) {
			spec.Note("the sensor " + name + " is left out, as its source is live")
		}
	}

	events, world := []summarize.Event{}, places.New(options)
	numbers := make(map[string]int)
	for floor := (summarize.Floor{Confirmed: true}); ; {
		reading, err := frames.Next(ctx)
		if errors.Is(err, io.EOF) {
			noteAssumed(spec, floor)
			return nil
		} else if err != nil {
			return err
		}
		if reading.Report != nil {
			summarizer.Report(*reading.Report)
			events = append(events, summarizer.Events()...)
			continue
		}
		if reading.Time().IsZero() && len(numbers) == 0 {
			reading.SetTime(r.started) // the summarizer counts on from it
		}
		var l line
		if l.Summary, err = source.Summarise(summarizer, reading); err != nil {
			return err
		}
		l.Sensor, l.Origin = reading.Sensor()
		if r.JSON { // nothing else shows them
			events = append(append(events, summarizer.Events()...), world.Follow(summarizer)...)
		}
		summarizer.Locate(events)
		l.Frame, l.Events = numbers[l.Sensor], events
		if frame := reading.Frame; frame != nil {
			l.File, floor = frame.Name, l.Floor
		}
		if err := r.write(l); err != nil {
			return err
		}
		if r.PNG != "" && l.Sensor == "" {
			if err := r.draw(reading.Frame, summarizer.View(reading.Frame), l.Summary); err != nil {
				return err
			}
		}
		if measured, ok := frames.(source.Measured); ok && r.Progress != nil {
			r.Progress(measured.Progress())
		}
		numbers[l.Sensor]++
		events = events[:0]
	}
}

func (r *replayer) write(l line) error {
	if r.JSON {
		return json.NewEncoder(r.out).Encode(l)
	}
	const longestPath = 4096
	label := fmt.Sprintf("%4d", l.Frame)
	if l.File != "" {
		label = inert.Text(l.File, longestPath)
	}
	if l.Sensor != "" {
		label += " " + l.Sensor
	}
	_, err := fmt.Fprintf(r.out, "%s  %-15s  %s\n", label, l.Decision, l.Sentence)
	return err
}

// draw saves the next picture, under a name that no recording's own frames are likely to have.
func (r *replayer) draw(frame *depth.Frame, view *summarize.View, summary *summarize.Summary) error {
	path := filepath.Join(r.PNG, fmt.Sprintf("summary-%06d.png", r.pictures))
	r.pictures++
	return picture.Save(path, picture.Draw(frame, view, summary))
}

// noteAssumed says how to check a floor that nothing has confirmed. No frame shows its own unit: the camera's height does.
func noteAssumed(spec source.Spec, floor summarize.Floor) {
	if floor.Confirmed {
		return
	}
	spec.Note("the floor was not confirmed: give --mount HEIGHT,PITCH[,ROLL], which a camera on its side, upside down or facing up needs")
	if floor.Source == summarize.FloorFitted {
		spec.Note(fmt.Sprintf("the camera seems to be %.2f m high; if it is not, check --depth-unit, which for a D405's own counts is 0.0001", floor.Height))
	}
}
