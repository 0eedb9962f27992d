package recall

import (
	"errors"
	"slices"

	"github.com/depthwatch/depthwatch/hooks/process"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/history"
)

// Said returns what the log has of the user's messages in a conversation and in those of its project
// that are over, oldest first. One that is running beside it, or is a separate chat, keeps its words to itself.
func (r *Reader) Said(c *conversation.Record) ([]conversation.Entry, error) {
	lines, err := history.Read(r.store, c.Project)
	untaken, untakenErr := r.store.HandoversIn(c.Project)
	watch := process.Watch{}
	running := snapshot.Among(slices.DeleteFunc(untaken, func(h snapshot.Handover) bool { return h.Fate != "" || !watch.IsRunning(h.Hosts) }))
	var said []conversation.Entry
	for _, line := range lines {
		if line.Conversation == c.Conversation || !c.Alone && !line.Alone && !running(conversation.Key{Conversation: line.Conversation}) {
			said = append(said, line.Entry)
		}
	}
	slices.SortStableFunc(said, func(a, b conversation.Entry) int { return a.Time.Compare(b.Time) })
	return said, errors.Join(err, untakenErr)
}
