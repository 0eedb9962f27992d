package show

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/depthwatch/depthwatch/internal/terminal"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
)

// Snapshots prints a line for each of the snapshots, which are newest first.
func Snapshots(w io.Writer, snapshots []*snapshot.Outline) error {
	t := table{{"BACK", "ID", "SAVED", "KIND", "CONVERSATION", "WAYPOINT", "NOTE"}}
	for back, s := range snapshots {
		waypoint := "-"
		if fact := s.Live.Robot.Waypoint; fact != nil {
			waypoint = inert.Text(fact.Value.String(), shortText)
		}
		t.row(strconv.Itoa(back), s.ID, ago(s.Age), kind(&s.Snapshot), cmp.Or(owner(s.Key), "-"), waypoint, inert.Text(s.Note, shortText))
	}
	return t.print(w)
}

func kind(s *snapshot.Snapshot) string {
	return inert.Text(join(", ", string(s.Kind), s.Trigger), shortText)
}

// Snapshot prints all that a snapshot holds, but for its plan, which is only named.
func Snapshot(w io.Writer, s *snapshot.Snapshot) error {
	var t table
	t.row("Snapshot " + terminal.Bold.Paint(w, s.ID) + " (" + kind(s) + ")")
	t.row("History: saved " + ago(s.Age) + ", at " + s.Time.Format(time.RFC3339) + ".")
	t.row()
	if s.Key != (conversation.Key{}) {
		t.row("conversation", owner(s.Key))
	}
	if s.Project != "" {
		t.row("project", inert.Text(s.Project, longText))
	}
	for _, section := range compare.Contents(s) {
		for _, line := range section.Lines {
			t.row(section.Name, line)
		}
	}
	return t.print(w)
}

// Diff prints how two snapshots differ.
func Diff(w io.Writer, diff compare.Diff) error {
	var t table
	t.row(fmt.Sprintf("From %s to %s:", diff.From, diff.To))
	for _, change := range diff.Changes {
		if change.Was != "" {
			t.row("- "+change.What, terminal.Red.Paint(w, change.Was))
		}
		if change.Now != "" {
			t.row("+ "+change.What, terminal.Green.Paint(w, change.Now))
		}
	}
	if len(diff.Changes) == 0 {
		t.row("nothing has changed")
	}
	return t.print(w)
}

// Standing prints a line for each pin, rule and note.
func Standing(w io.Writer, standing []snapshot.Standing) error {
	t := table{{"ID", "KIND", "SINCE", "TEXT"}}
	for _, s := range standing {
		kind := s.Kind
		if s.ByAgent {
			kind = "agent's " + kind
		}
		t.row(inert.Text(s.ID, shortText), kind, ago(s.Age), inert.Words(s.Text, snapshot.MaxText))
		for _, later := range s.Later {
			t.row("", "", "", "later: "+inert.Words(later.Text, snapshot.MaxText))
		}
	}
	return t.print(w)
}
