package depth

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

// Slot is one sensor's place in a [Mailbox]. It is safe for concurrent use.
type Slot struct {
	mailbox *Mailbox
	name    string

	fillMu  sync.Mutex
	filling *parcel // the writer's

	// These are under the mailbox's lock.
	waiting *parcel
	unread  uint64  // the number of the waiting reading; zero once Next has returned it
	lent    *parcel // the reader's
	health  Health
}

// A parcel is the memory of one reading.
type parcel struct {
	frame  Frame
	scan   Scan
	isScan bool
}

// PutFrame has fill write a recycled frame, whose origin is [Camera] beforehand, and offers it to the
// reader with its capture and its sensor's name. A frame that is too late is refused without calling
// fill, and so is one for which fill fails.
func (s *Slot) PutFrame(capture Capture, fill func(*Frame) error) {
	s.put(capture, func(p *parcel) error {
		f := &p.frame
		*f, p.isScan = Frame{Pix: f.Pix, Origin: Camera}, false
		err := fill(f)
		f.Time, f.Lag, f.Sensor = capture.Time, capture.Lag, s.name
		return err
	})
}

// PutScan is [Slot.PutFrame] for a scan, which it also validates.
func (s *Slot) PutScan(capture Capture, fill func(*Scan) error) {
	s.put(capture, func(p *parcel) error {
		scan := &p.scan
		*scan, p.isScan = Scan{Ranges: scan.Ranges[:0], Origin: Camera}, true
		if err := fill(scan); err != nil {
			return err
		}
		scan.Time, scan.Lag, scan.Sensor = capture.Time, capture.Lag, s.name
		return scan.Validate()
	})
}

func (s *Slot) put(capture Capture, fill func(*parcel) error) {
	s.fillMu.Lock()
	defer s.fillMu.Unlock()
	m := s.mailbox
	m.mu.Lock()
	limit := m.maxLag
	s.health.Lag, s.health.Frozen = capture.Lag.Round(time.Millisecond).Seconds(), capture.Frozen
	m.mu.Unlock()
	err := capture.check(limit)
	if err == nil {
		err = fill(s.filling)
	}
	if err != nil {
		s.Refuse(err)
		return
	}
	m.update(func() {
		if s.unread != 0 {
			s.health.Dropped++
		}
		s.health.Received++
		s.health.Problem, m.problem = "", ""
		m.puts++
		s.waiting, s.filling, s.unread = s.filling, s.waiting, m.puts
	})
}

// check says why a reading is too old to be of use. The words stay the same while the cause does.
func (c Capture) check(maxLag time.Duration) error {
	switch {
	case c.Frozen:
		return errors.New("the stamps stand still, so the sensor is frozen or its simulation is paused")
	case maxLag == 0 || c.Lag <= maxLag:
		return nil
	case c.Slept:
		return errors.New("this process was stopped or suspended, and what waited meanwhile is old")
	}
	return fmt.Errorf("frames are over %s late, so the link is too slow for them: send fewer or smaller ones. "+
		"If their stamps are a simulation's, set use_sim_time", maxLag)
}

func (s *Slot) lend() Reading {
	s.lent, s.waiting, s.unread = s.waiting, s.lent, 0
	if s.lent.isScan {
		return Reading{Scan: &s.lent.scan}
	}
	return Reading{Frame: &s.lent.frame}
}

// Skip counts a reading that a newer one overtook before it was even decoded.
func (s *Slot) Skip() {
	s.change(func(h *Health) {
		h.Received++
		h.Dropped++
	})
}

// Refuse counts a reading that could not be used, and records why.
func (s *Slot) Refuse(reason error) {
	s.change(func(h *Health) {
		h.Refused++
		h.Problem = reason.Error()
	})
}

// SetProblem records why this sensor's readings are not arriving.
func (s *Slot) SetProblem(problem error) {
	s.change(func(h *Health) { h.Problem = problem.Error() })
}

func (s *Slot) change(change func(*Health)) {
	s.mailbox.mu.Lock()
	defer s.mailbox.mu.Unlock()
	change(&s.health)
}

// Health returns the sensor's counts.
func (s *Slot) Health() Health {
	s.mailbox.mu.Lock()
	defer s.mailbox.mu.Unlock()
	return s.health
}
