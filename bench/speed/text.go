package speed

import (
	"fmt"
	"io"
	"strings"
)

// WriteText writes the result as a table.
func (r *Result) WriteText(w io.Writer) error {
	var text strings.Builder
	row := func(name string, t Timing) {
		if t != (Timing{}) {
			fmt.Fprintf(&text, "%-32s%9.1f%9.1f%9.1f\n", name, t.Min, t.P50, t.P99)
		}
	}
	first := ""
	if r.Cut {
		first = "the first "
	}
	fmt.Fprintf(&text, "%s: %s%d frames of %dx%d (poses: %s), %d passes, one thread, %s\n\n",
		r.Input, first, r.Frames, r.Width, r.Height, r.Poses, r.Loops, r.Platform)
	fmt.Fprintf(&text, "%-32s%9s%9s%9s\n", "µs a frame", "min", "median", "p99")
	row("whole summary, "+r.Kernel+" kernel", r.Summarize)
	for _, stage := range r.Stages {
		row("  "+string(stage.Name), stage.Timing)
	}
	row("  single frames", r.SingleFrame)
	if r.Kernel != "portable" {
		row("whole summary, portable kernel", r.Portable)
	}
	row("read limit", r.ReadLimit)
	row("encoding as JSON", r.Encode)
	if r.Load > 0 {
		fmt.Fprintf(&text, "%-32s%18.1f\n", "loading, timed once", r.Load)
	}
	fmt.Fprintf(&text, "\n%.0f frames a second, %g allocations a frame\n", r.FramesPerSecond, r.AllocsPerFrame)
	if r.BytesOut > 0 {
		fmt.Fprintf(&text, "%d bytes in and %d bytes out a frame (%d to 1); the sentence has %d\n", r.BytesIn, r.BytesOut, r.BytesIn/r.BytesOut, r.SentenceBytes)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
