package live

import "github.com/depthwatch/depthwatch/summarize/route"

// Position returns where the robot last said it was on its route, whatever the camera's condition.
func (t *Tracker) Position() route.Position {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.reports.position
}
