package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/depthwatch/depthwatch/snapshot/inert"
)

const maxWarnings = 8

// Warnings returns, and forgets, what went wrong since the last call without failing a method:
// Redis away or refusing writes, a record damaged or too new. Each is one line for the user.
func (s *Store) Warnings() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	warnings := s.warnings
	s.warnings = nil
	return warnings
}

// Warn keeps err for [Store.Warnings].
func (s *Store) Warn(err error) { s.warnOnce(err) }

func (s *Store) warnUnlessMissing(err error) {
	if !errors.Is(err, ErrNotFound) {
		s.Warn(err)
	}
}

// warnOnce reports whether err is news.
func (s *Store) warnOnce(err error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	line := inert.Text(err.Error(), 400)
	if len(s.warnings) == maxWarnings || slices.Contains(s.warnings, line) {
		return false
	}
	s.warnings = append(s.warnings, line)
	return true
}

// FellBack notes that a call went on without Redis.
func (s *Store) FellBack(ctx context.Context, err error) {
	isNews := s.warnOnce(fmt.Errorf("%w; working from disk meanwhile", err))
	if !s.opts.OneShot {
		s.CountFailure()
	} else if isNews {
		s.Count(ctx, Counters{StoreErrors: 1})
	}
}
