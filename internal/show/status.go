package show

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/terminal"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// shownConversations is how many conversations' compactions a status lists.
const shownConversations = 10

// Status prints one robot's status.
func Status(w io.Writer, status client.Status) error {
	colour := terminal.Green
	if status.Stale {
		colour = terminal.Red
	}
	var t table
	t.row(status.Entity + ": " + colour.Paint(w, string(status.Condition)) + source(&status.State))
	t.row(inert.Text(status.Sentence.String(), longText))
	if status.Detail != "" {
		t.row("Cause: " + inert.Text(status.Detail, longText))
	}
	t.row()
	if status.LastSeen != nil {
		t.row("last seen", compare.DescribeScene(status.LastSeen)+" ("+ago(status.Age)+")")
	} else if !status.Stale {
		t.row("advice", string(status.Decision))
	}
	for name, reading := range compare.Readings(status.Robot) {
		if reading != nil {
			t.row(name, reading.String())
		}
	}
	if status.Sensors == nil && counts(status.Health) != "" {
		t.row("frames", counts(status.Health))
	}
	for _, sensor := range status.Sensors {
		var seen string
		if sensor.Heard() {
			seen = "seen " + ago(sensor.Age)
		}
		text := join("; ", join(", ", string(sensor.Condition), seen), counts(sensor.Health), sensor.Health.Problem)
		t.row("sensor "+inert.Text(sensor.Name, longText), inert.Text(text, longText))
	}
	t.row("snapshots", fmt.Sprintf("%d saved, %d recovered", status.Saved, status.Recovered))
	if status.StoreErrors > 0 {
		t.row("store errors", strconv.FormatUint(status.StoreErrors, 10))
	}
	t.row("compactions", strconv.FormatUint(status.Compactions, 10))
	return append(t, compactions(status.Activity)...).print(w)
}

// counts is empty for a sensor that has sent nothing.
func counts(health depth.Health) string {
	if health.Received+health.Refused == 0 {
		return ""
	}
	return fmt.Sprintf("%d received, %d dropped, %d refused, lag %.2f s", health.Received, health.Dropped, health.Refused, health.Lag)
}

func source(state *live.State) string {
	var seen, via string
	if !state.Stale {
		seen = "seen " + ago(state.Age)
	}
	if state.Via == "redis" {
		via = "through Redis"
	}
	if remarks := join(", ", seen, state.StandIn(), via); remarks != "" {
		return " (" + remarks + ")"
	}
	return ""
}

// compactions has a row for each conversation's last compaction.
func compactions(activity []snapshot.Activity) table {
	if len(activity) == 0 {
		return nil
	}
	t := table{{}, {"CONVERSATION", "COMPACTIONS", "LAST", "TRIGGER", "TOOK", "TOKENS"}}
	shown := make(map[conversation.Key]bool)
	for _, a := range activity {
		if shown[a.Key] || len(shown) == shownConversations {
			continue
		}
		shown[a.Key] = true
		var took, tokens string
		if a.Duration > 0 {
			took = a.Duration.String()
		}
		if a.TokensBefore > 0 {
			tokens = strconv.Itoa(a.TokensBefore)
		}
		if a.TokensAfter > 0 {
			tokens = join(" ", tokens, "to", strconv.Itoa(a.TokensAfter))
		}
		t.row(owner(a.Key), strconv.Itoa(a.Number), ago(a.Age), inert.Text(a.Trigger, shortText), took, tokens)
	}
	return t
}

// Fleet prints a line for each robot.
func Fleet(w io.Writer, fleet []client.Status) error {
	t := table{{"ENTITY", "CONDITION", "SEEN", "COMPACTIONS", "SUMMARY"}}
	for _, status := range fleet {
		seen := "-"
		if status.Seen() != nil {
			seen = ago(status.Age)
		}
		summary := inert.Text(status.Sentence.String(), longText)
		if standIn := status.StandIn(); standIn != "" {
			summary += " (" + standIn + ")"
		}
		t.row(inert.Text(status.Entity, longText), inert.Text(string(status.Condition), shortText), seen, strconv.FormatUint(status.Compactions, 10), summary)
	}
	return t.print(w)
}

// Events prints a line for each event. Its time is worked out from its age, so it is on this
// machine's clock whatever the robot's says.
func Events(w io.Writer, events []live.Event) error {
	var t table
	now := time.Now()
	for _, event := range events {
		text := event.String()
		if place := event.Place; place.Frame == summarize.InMap || place.Frame == summarize.InOdom {
			text += fmt.Sprintf(" [%s %.1f, %.1f]", place.Frame, tenths(place.X), tenths(place.Y))
		}
		t.row(now.Add(-time.Duration(event.Age)).Format(time.DateTime), ago(event.Age), text)
	}
	return t.print(w)
}

// tenths rounds to one decimal, and never gives a negative zero.
func tenths(x float64) float64 { return math.Round(10*x)/10 + 0 }
