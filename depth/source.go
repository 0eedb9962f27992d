package depth

import (
	"context"
	"time"
)

// Reading is one thing that a source delivers: exactly one of its fields is set.
type Reading struct {
	Frame  *Frame
	Scan   *Scan
	Report *Report
}

// Time returns when the reading was captured.
func (r Reading) Time() time.Time { return *r.time() }

// SetTime says when the reading was captured.
func (r Reading) SetTime(t time.Time) { *r.time() = t }

func (r Reading) time() *time.Time {
	switch {
	case r.Frame != nil:
		return &r.Frame.Time
	case r.Scan != nil:
		return &r.Scan.Time
	}
	return &r.Report.Time
}

// Sensor returns the name of a frame's or a scan's sensor, and where it came from.
func (r Reading) Sensor() (name string, origin Origin) {
	if r.Scan != nil {
		return r.Scan.Sensor, r.Scan.Origin
	}
	return r.Frame.Sensor, r.Frame.Origin
}

// Source delivers frames, and robot reports where its transport carries them.
type Source interface {
	// Next waits for the next reading, which is valid until the following call. A recording ends
	// with [io.EOF]. A live source reconnects by itself, and fails only when it never could work.
	// Next is for one goroutine at a time.
	Next(ctx context.Context) (Reading, error)
	// Close stops the source and waits for its goroutines.
	Close() error
}

// LiveSource is a source that runs at its own pace and keeps only its newest frame.
type LiveSource interface {
	Source
	// Health is the main camera's. It may be called from any goroutine.
	Health() Health
}

// Health counts one sensor's frames or scans since its source was opened.
type Health struct {
	Received uint64 `json:"received"` // whole frames, the dropped ones included
	Dropped  uint64 `json:"dropped"`  // replaced by a newer one before they were taken
	Refused  uint64 `json:"refused"`  // damaged, too large, not depth, without intrinsics, or late
	// Lag is that of the last one, taken or refused, in seconds. See [Capture].
	Lag float64 `json:"lag"`
	// Frozen says that the last one was refused because its stamps stand still.
	Frozen bool `json:"frozen,omitempty"`
	// Problem says why frames are not arriving, and is empty once one has.
	Problem string `json:"problem,omitempty"`
}
