package sidecar

import (
	"slices"

	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/upkeep"
	"github.com/depthwatch/depthwatch/summarize"
)

// earlierMounts returns the mounts that the robot's own cameras have earned. Without them the floor is
// only assumed until it is earned again, so a record that cannot be read is no reason not to start.
func earlierMounts(spec source.Spec, store *snapshot.Store) []summarize.LearntMount {
	mounts, err := upkeep.Mounts(store)
	if err != nil {
		spec.Log.Warn("the cameras' earlier mounts cannot be read", "error", err)
	}
	return slices.DeleteFunc(mounts, func(m summarize.LearntMount) bool { return spec.IsPlayed(m.Sensor) })
}

// learnt returns the mounts that are worth keeping: not those of a recording or the simulator, unless
// they come over NATS, in the place of the robot's own camera.
func (p *pipeline) learnt(overNATS []string) []summarize.LearntMount {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(p.summarizer.Learnt(), func(m summarize.LearntMount) bool {
		return !p.isCamera[m.Sensor] && !slices.Contains(overNATS, m.Sensor)
	})
}
