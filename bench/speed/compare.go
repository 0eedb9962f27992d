package speed

import (
	"encoding/json"
	"fmt"

	"github.com/depthwatch/depthwatch/depth/textfile"
)

// ReadResult reads a result that was saved as JSON, and refuses one that cannot be of the clip.
func ReadResult(path string, clip *Clip) (*Result, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	saved := new(Result)
	if err := json.Unmarshal(data, saved); err != nil || saved.Frames <= 0 || saved.Summarize.Min <= 0 {
		return nil, fmt.Errorf("%s is not a saved run: make one with `depthwatch bench PATH --json > FILE`", path)
	}
	if first := clip.Frames[0]; saved.Frames != len(clip.Frames) || saved.Width != first.Width || saved.Height != first.Height {
		return nil, fmt.Errorf("%s is a run on %d frames of %dx%d, and this one is on %d of %dx%d: compare runs on the same frames",
			path, saved.Frames, saved.Width, saved.Height, len(clip.Frames), first.Width, first.Height)
	}
	return saved, nil
}

// Compare describes r against a saved run. It has regressed if its fastest pass is slower by more
// than tolerance, a share, or if it allocates more. The fastest pass is the figure that other work
// on the machine disturbs least.
func (r *Result) Compare(saved *Result, tolerance float64) (description string, regressed bool) {
	const strayAllocations = 0.05 // a frame: the Go runtime's own are counted too
	change := r.Summarize.Min/saved.Summarize.Min - 1
	description = fmt.Sprintf("%.1f µs a frame against the saved %.1f (%+.0f%%, with %.0f%% allowed), %g allocations against %g",
		r.Summarize.Min, saved.Summarize.Min, 100*change, 100*tolerance, r.AllocsPerFrame, saved.AllocsPerFrame)
	if r.Kernel != saved.Kernel {
		description += fmt.Sprintf(", on the %s kernel against the %s one", r.Kernel, saved.Kernel)
	}
	return description, change > tolerance || r.AllocsPerFrame > saved.AllocsPerFrame+strayAllocations
}
