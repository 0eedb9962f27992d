package topics

import (
	"cmp"
	"path"
	"slices"

	"github.com/depthwatch/depthwatch/depth/internal/tf"
)

// frames are the robot's frames in the tree. Those that it lacks are empty.
type frames struct {
	base   string
	fixed  [kinds]string
	moving string // whose link to its parent carries the robot's motion
}

func (r *Robot) findFrames() {
	r.frames, r.changed = frames{base: r.findBase()}, true
	if r.frames.base == "" {
		return
	}
	var moving string
	for _, frame := range r.tree.Ancestry(r.frames.base) {
		if k, known := kindOfFrame(frame, r.request.Frames); known && frame != r.frames.base && moving != "" && r.frames.fixed[k] == "" {
			r.frames.fixed[k], r.frames.moving = frame, cmp.Or(r.frames.moving, moving)
		}
		if r.tree.Moves(frame) {
			moving = frame
		}
	}
}

// findBase also takes a name with a prefix, such as robot1/base_link. Of several, it is the one nearest to the main camera.
func (r *Robot) findBase() string {
	set := tf.Name(r.request.Frames.Base)
	candidates := slices.DeleteFunc(r.tree.Frames(), func(frame string) bool {
		return frame != set && (set != "" || path.Base(frame) != "base_footprint" && path.Base(frame) != "base_link")
	})
	if len(r.mounts) > 0 {
		above := r.tree.Ancestry(r.mounts[0].frame)
		candidates = Prefer(candidates, func(base string) bool { return slices.Contains(r.tree.Ancestry(base), above[len(above)-1]) })
		if i := slices.IndexFunc(above, func(frame string) bool { return slices.Contains(candidates, frame) }); i >= 0 {
			candidates = Prefer(candidates, func(base string) bool { return path.Dir(base) == path.Dir(above[i]) })
		}
	}
	if candidates = Prefer(candidates, func(base string) bool { return path.Base(base) == "base_footprint" }); len(candidates) != 1 {
		return ""
	}
	return candidates[0]
}
