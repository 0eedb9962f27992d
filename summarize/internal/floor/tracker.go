package floor

import "github.com/depthwatch/depthwatch/depth"

// Source is where an estimate came from.
type Source uint8

// The sources.
const (
	None   Source = iota // no floor is in view and no mount was given
	Mount                // no floor is in view where the mount puts it
	Fitted               // to the frames
)

// Estimate is the floor under one frame.
type Estimate struct {
	// Plane is always usable. With a Source of None it is the floor that was last followed, or
	// else a guess: a level camera 1 m up.
	Plane
	Source Source
	// Guessed marks that guess, whose height and tilt mean nothing.
	Guessed bool
}

// Options are what is known before the first frame. The zero value is nothing.
type Options struct {
	// Mount is where the floor should be. It may be 2° and a few centimetres out.
	Mount *Plane
	// Ignore reports whether pixel (u, v) of an image of that size shows the robot itself.
	// It is asked only when the size or calibration changes.
	Ignore func(u, v, width, height int) bool
}

// Tracker follows the floor through a stream of frames. The same frames always give the same
// estimates. It is not safe for concurrent use.
type Tracker struct {
	options Options
	search  search
}

// NewTracker returns a tracker that has seen nothing.
func NewTracker(options Options) *Tracker {
	t := &Tracker{options: options}
	t.search.mount = options.Mount
	return t
}

// Update returns the floor under a valid frame. It allocates nothing.
func (t *Tracker) Update(f *depth.Frame) Estimate {
	if l := layoutOf(f); l != t.search.layout {
		t.search.arrange(l, t.options.Ignore)
	}
	unseen := Estimate{Plane: FromPose(1, 0, 0), Guessed: true}
	if t.options.Mount != nil {
		unseen = Estimate{Plane: *t.options.Mount, Source: Mount}
	}
	t.search.run(f.Pix)
	for _, s := range t.search.surfaces {
		if s.size > cells/50 && t.search.plausible(s.slope, 1) {
			return Estimate{Plane: unseen.withSlope(s.slope), Source: Fitted}
		}
	}
	return unseen
}
