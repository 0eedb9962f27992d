// Package doctor tests a whole set-up, and says what to mend.
package doctor

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
)

// Verdict is how a check came out.
type Verdict string

// The verdicts. A note tells of what works but may not be what the user wants.
const (
	OK      Verdict = "ok"
	Note    Verdict = "note"
	Problem Verdict = "problem"
)

// Finding is the result of one check.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Text    string  `json:"text"`
	Mend    string  `json:"mend,omitzero"` // where Text does not say it already; may have several lines
}

// Options say what to examine.
type Options struct {
	// Load returns the settings. That it fails is a finding like any other.
	Load func() (*configs.Settings, error)
	// Source is the command line's SOURCE, if any. Otherwise the running sidecar's is examined, or the settings'.
	Source []string
	// Project is the folder whose hooks are tried, besides the user's.
	Project string
	// Out is where the findings will be written. Only a terminal is shown the token.
	Out io.Writer
	// Tell is given each finding as soon as it is made.
	Tell func(Finding)
}

// Examine runs every check that it can, and returns the number of problems.
// It stores nothing, though it does bring Redis up to date with the disk.
func Examine(ctx context.Context, options Options) (problems int) {
	e := &exam{Options: options}
	if e.checkSettings() {
		defer e.store.Close()
		e.checkStateFolder()
		e.checkRedis(ctx)
		e.checkSidecar(ctx)
		e.checkCamera(ctx)
	}
	e.checkClock()
	e.checkHooks(ctx)
	return e.problems
}

type exam struct {
	Options
	spec     source.Spec
	store    *snapshot.Store
	sidecar  *client.Addresses // nil unless one is running on this machine
	problems int
}

func (e *exam) ok(check, format string, values ...any) {
	e.Tell(Finding{Check: check, Verdict: OK, Text: fmt.Sprintf(format, values...)})
}

func (e *exam) note(check, text, mend string) {
	e.Tell(Finding{check, Note, text, mend})
}

func (e *exam) problem(check, text, mend string) {
	e.problems++
	e.Tell(Finding{check, Problem, text, mend})
}

// checkSettings reports whether there are settings to go on with.
func (e *exam) checkSettings() bool {
	const check = "settings"
	settings, err := e.Load()
	if err == nil {
		options := settings.Store
		options.Patient = true
		e.store, err = snapshot.Open(options)
	}
	if err != nil {
		e.problem(check, err.Error(), "")
		return false
	}
	e.spec = source.Spec{Settings: settings, Args: e.Source, Loop: true}
	from := "no file (" + configs.UserFile() + " would be read)"
	if len(settings.Files) > 0 {
		from = strings.Join(settings.Files, ", ")
	}
	e.ok(check, "entity %s, from %s", settings.Store.Entity, from)
	if _, err := settings.SummaryOptions(); err != nil {
		e.problem(check, err.Error(), "")
	}
	return true
}
