package terminal

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// redrawEvery also keeps the line from showing for work that is soon done.
const redrawEvery = 200 * time.Millisecond

// Is reports whether w is a terminal that understands escape sequences.
func Is(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Progress is a line that shows how far long work has come. It shows only on a terminal.
type Progress struct {
	w     io.Writer // nil when nothing is shown
	label string
	drawn time.Time
}

// NewProgress returns a progress line on w, to be cleared when the work is done.
func NewProgress(w io.Writer, label string) *Progress {
	if !Is(w) {
		w = nil
	}
	return &Progress{w: w, label: label, drawn: time.Now()}
}

// Set shows that done of total is done.
func (p *Progress) Set(done, total int64) {
	if p.w == nil || total <= 0 || time.Since(p.drawn) < redrawEvery {
		return
	}
	p.drawn = time.Now()
	// The cursor is left at the start, so that any other message overwrites the line.
	fmt.Fprintf(p.w, "%s %3d%%\x1b[K\r", p.label, 100*done/total)
}

// Clear removes the line.
func (p *Progress) Clear() {
	if p.w != nil {
		fmt.Fprint(p.w, "\x1b[K")
	}
}
