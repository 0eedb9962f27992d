package depth

import (
	"context"
	"sync"
	"time"
)

const (
	// DefaultMaxLag is the lag beyond which a [Mailbox] refuses a frame or a scan.
	DefaultMaxLag = time.Second
	// maxWaitingReports bounds the reports that wait for a slow reader; the oldest gives way.
	maxWaitingReports = 256
)

// Mailbox hands a live source's readings to its reader. It holds only each sensor's newest, so a slow
// reader sees the present and not a backlog, and it recycles them, so a steady stream allocates
// nothing. Embedding one gives a source the Next and Health methods of a [LiveSource].
type Mailbox struct {
	wake  chan struct{}
	clock Clock
	main  *Slot

	mu      sync.Mutex
	slots   []*Slot
	reports []waitingReport
	puts    uint64 // numbers the readings in their order of arrival
	maxLag  time.Duration
	problem string // the connection's last, for slots that are made later
	failure error
}

type waitingReport struct {
	Report
	number uint64
}

// NewMailbox returns an empty mailbox.
func NewMailbox() *Mailbox {
	m := &Mailbox{wake: make(chan struct{}, 1), maxLag: DefaultMaxLag}
	m.main = m.Sensor("")
	return m
}

// Clock returns the clock that dates the sender's readings.
func (m *Mailbox) Clock() *Clock { return &m.clock }

// SetMaxLag replaces [DefaultMaxLag]. Zero takes readings however late; they are as old all the same.
func (m *Mailbox) SetMaxLag(limit time.Duration) {
	m.update(func() { m.maxLag = limit })
}

// Sensor returns the slot of the sensor with that name, which is empty for the main camera.
func (m *Mailbox) Sensor(name string) *Slot {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, slot := range m.slots {
		if slot.name == name {
			return slot
		}
	}
	slot := &Slot{mailbox: m, name: name, health: Health{Problem: m.problem}, filling: new(parcel), waiting: new(parcel), lent: new(parcel)}
	m.slots = append(m.slots, slot)
	return slot
}

// PutFrame is [Slot.PutFrame] for a frame of the main camera that has just arrived with no stamp.
func (m *Mailbox) PutFrame(fill func(*Frame) error) {
	m.main.PutFrame(m.clock.Date("", time.Time{}, time.Now()), fill)
}

// PutReport queues a report. One with no Time has just arrived, and is dated by its Stamp.
func (m *Mailbox) PutReport(report Report) {
	if report.Time.IsZero() {
		report = report.Dated(&m.clock, time.Now())
	}
	m.update(func() {
		if len(m.reports) == maxWaitingReports {
			m.reports = m.reports[1:]
		}
		m.puts++
		m.reports = append(m.reports, waitingReport{report, m.puts})
	})
}

// Skip is [Slot.Skip] for the main camera.
func (m *Mailbox) Skip() { m.main.Skip() }

// Refuse is [Slot.Refuse] for the main camera.
func (m *Mailbox) Refuse(reason error) { m.main.Refuse(reason) }

// SetProblem records why nothing is arriving from any sensor, while the source keeps trying.
func (m *Mailbox) SetProblem(problem error) {
	m.update(func() {
		m.problem = problem.Error()
		for _, slot := range m.slots {
			slot.health.Problem = m.problem
		}
	})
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
func (m *Mailbox) Health() Health { return m.main.Health() }

// SensorHealth returns the health of the sensor with that name.
func (m *Mailbox) SensorHealth(name string) Health { return m.Sensor(name).Health() }

// Next implements [Source]. Reports and each sensor's newest reading come in their order of arrival.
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
	var first *Slot
	for _, slot := range m.slots {
		if slot.unread != 0 && (first == nil || slot.unread < first.unread) {
			first = slot
		}
	}
	switch {
	case len(m.reports) > 0 && (first == nil || m.reports[0].number < first.unread):
		report := m.reports[0].Report
		m.reports = m.reports[1:]
		return Reading{Report: &report}, nil
	case first != nil:
		return first.lend(), nil
	}
	return Reading{}, m.failure
}
