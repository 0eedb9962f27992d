package live

import (
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

// Tell takes events that were found just now, beside the hot loop.
func (t *Tracker) Tell(events []summarize.Event, origin depth.Origin) {
	now := t.opts.Clock()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, event := range events {
		t.raise(event, origin, now)
	}
}
