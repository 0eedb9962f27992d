// Package terminal writes to standard error what is not a command's data: logs, notes and progress.
package terminal

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"
)

const (
	// A line is logged once in quietPeriod, and at most linesInPeriod different ones are.
	quietPeriod   = 5 * time.Minute
	linesInPeriod = 100
)

// Logger returns a logger of key=value lines that does not flood.
func Logger(w io.Writer) *slog.Logger {
	return slog.New(quiet{slog.NewTextHandler(w, nil), new(recentLines)})
}

// Notes returns a logger for a command that a person is watching. It prints plain messages, and
// does not repeat one.
func Notes(w io.Writer) *slog.Logger {
	return slog.New(quiet{plain{w}, new(recentLines)})
}

// quiet drops repeated lines, and counts them on the first line of the next period.
type quiet struct {
	slog.Handler
	recent *recentLines
}

func (q quiet) Handle(ctx context.Context, record slog.Record) error {
	admitted, dropped := q.recent.admit(plainText(record), record.Time)
	if !admitted {
		return nil
	}
	if dropped > 0 {
		record.AddAttrs(slog.Int("lines_dropped", dropped))
	}
	return q.Handler.Handle(ctx, record)
}

func (q quiet) WithAttrs(attrs []slog.Attr) slog.Handler {
	return quiet{q.Handler.WithAttrs(attrs), q.recent}
}

func (q quiet) WithGroup(name string) slog.Handler {
	return quiet{q.Handler.WithGroup(name), q.recent}
}

type recentLines struct {
	mu      sync.Mutex
	since   time.Time
	lines   map[string]bool
	dropped int
}

func (r *recentLines) admit(line string, now time.Time) (admitted bool, dropped int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.since) >= quietPeriod {
		dropped = r.dropped
		r.since, r.lines, r.dropped = now, map[string]bool{}, 0
	}
	if r.lines[line] || len(r.lines) == linesInPeriod {
		r.dropped++
		return false, 0
	}
	r.lines[line] = true
	return true, dropped
}

// plain prints a record's message and values, without a time or a level.
type plain struct{ w io.Writer }

func (p plain) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (p plain) WithAttrs([]slog.Attr) slog.Handler               { return p }
func (p plain) WithGroup(string) slog.Handler                    { return p }

func (p plain) Handle(_ context.Context, record slog.Record) error {
	_, err := fmt.Fprintln(p.w, "depthwatch:", plainText(record))
	return err
}

func plainText(record slog.Record) string {
	parts := []string{record.Message}
	for attr := range record.Attrs {
		parts = append(parts, attr.String())
	}
	return strings.Join(parts, "; ")
}
