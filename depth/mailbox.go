package depth

import (
	"context"
	"sync"
	"time"
)

// maxWaitingReports bounds the reports that wait for a slow reader; the oldest gives way.
const maxWaitingReports = 256

// Mailbox hands a live source's readings to its reader. It holds only the newest frame, so a slow
// reader sees the present and not a backlog, and it recycles frames, so a steady stream allocates
// nothing. Embedding one gives a source the Next and Health methods of a [LiveSource].
type Mailbox struct {
	wake chan struct{}

	fillMu  sync.Mutex
	filling *Frame // the writer's

	mu      sync.Mutex
	waiting *Frame
	unread  bool   // waiting holds a frame that Next has not returned
	lent    *Frame // the reader's
	reports []Report
	health  Health
	failure error
}

// NewMailbox returns an empty mailbox.
func NewMailbox() *Mailbox {
	return &Mailbox{wake: make(chan struct{}, 1), filling: new(Frame), waiting: new(Frame), lent: new(Frame)}
}

// PutFrame has fill write a recycled frame, which is stamped with the present and [Camera] beforehand,
// and offers it to the reader. If fill fails, the frame is counted as refused.
func (m *Mailbox) PutFrame(fill func(*Frame) error) {
	m.fillMu.Lock()
	defer m.fillMu.Unlock()
	*m.filling = Frame{Pix: m.filling.Pix, Time: time.Now(), Origin: Camera}
	if err := fill(m.filling); err != nil {
		m.Refuse(err)
		return
	}
	m.update(func() {
		if m.unread {
			m.health.Dropped++
		}
		m.health.Received++
		m.health.Problem = ""
		m.waiting, m.filling, m.unread = m.filling, m.waiting, true
	})
}

// PutReport stamps a report with the present and queues it.
func (m *Mailbox) PutReport(report Report) {
	report.Time = time.Now()
	m.update(func() {
		if len(m.reports) == maxWaitingReports {
			m.reports = m.reports[1:]
		}
		m.reports = append(m.reports, report)
	})
}

// Skip counts a frame that a newer one overtook before it was even decoded.
func (m *Mailbox) Skip() {
	m.update(func() {
		m.health.Received++
		m.health.Dropped++
	})
}

// Refuse counts a frame that could not be used, and records why.
func (m *Mailbox) Refuse(reason error) {
	m.update(func() {
		m.health.Refused++
		m.health.Problem = reason.Error()
	})
}

// SetProblem records why frames are not arriving, while the source keeps trying.
func (m *Mailbox) SetProblem(problem error) {
	m.update(func() { m.health.Problem = problem.Error() })
}

// Fail ends the stream: Next returns err once the waiting readings have been taken.
func (m *Mailbox) Fail(err error) {
	m.update(func() { m.failure = err })
}

func (m *Mailbox) update(change func()) {
	m.mu.Lock()
	change()
	m.mu.Unlock()
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// Health implements [LiveSource].
func (m *Mailbox) Health() Health {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.health
}

// Next implements [Source]. Reports and the newest frame come in their order of arrival.
func (m *Mailbox) Next(ctx context.Context) (Reading, error) {
	for ctx.Err() == nil {
		if reading, err := m.take(); err != nil || reading != (Reading{}) {
			return reading, err
		}
		select {
		case <-m.wake:
		case <-ctx.Done():
		}
	}
	return Reading{}, ctx.Err()
}

func (m *Mailbox) take() (Reading, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case len(m.reports) > 0 && (!m.unread || !m.reports[0].Time.After(m.waiting.Time)):
		report := m.reports[0]
		m.reports = m.reports[1:]
		return Reading{Report: &report}, nil
	case m.unread:
		m.lent, m.waiting, m.unread = m.waiting, m.lent, false
		return Reading{Frame: m.lent}, nil
	}
	return Reading{}, m.failure
}
