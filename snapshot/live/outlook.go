package live

import (
	"sync"

	"github.com/depthwatch/depthwatch/summarize"
)

// outlook is that of the summary. Few summaries are ever read, so it is worked out by the first reader of one.
type outlook struct {
	latest  *summarize.Outlook // nil until then
	work    func() summarize.Outlook
	feeding sync.Locker
}

// OutlookFrom gives the states their outlooks. Whoever makes a summary must hold feeding until
// [Tracker.Sensed] has it, and must not call [Tracker.Live] meanwhile.
func (t *Tracker) OutlookFrom(work func() summarize.Outlook, feeding sync.Locker) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outlook = outlook{work: work, feeding: feeding}
}

// lockWithOutlook locks the tracker, and brings its outlook up to date.
func (t *Tracker) lockWithOutlook() {
	t.mu.Lock()
	if o := t.outlook; o.latest == nil && o.work != nil {
		t.mu.Unlock() // the feeder takes the two locks in the other order
		o.feeding.Lock()
		defer o.feeding.Unlock()
		if t.mu.Lock(); t.outlook.latest == nil {
			t.outlook.latest = new(o.work())
		}
	}
}
