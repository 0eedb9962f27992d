package recall

import (
	"slices"

	"github.com/depthwatch/depthwatch/hooks/process"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/history"
)

// Said returns what the log has of the user's messages in a conversation and in those of its project
// that are over, oldest first. One that is running beside it, or is a separate chat, keeps its words to itself.
func (r *Reader) Said(c *conversation.Record) ([]conversation.Entry, error) {
	lines, err := history.Read(r.store, c.Project)
	visible := map[string]bool{c.Conversation: true}
	for _, followed := range c.Follows {
		visible[followed.Conversation] = true
	}
	var said []conversation.Entry
	for _, line := range lines {
		if _, known := visible[line.Conversation]; !known {
			other, err := r.store.Conversation(conversation.Key{Conversation: line.Conversation})
			visible[line.Conversation] = !c.Alone && (err != nil || !other.Alone && (other.Ended != nil || !process.IsRunning(other.Hosts)))
		}
		if visible[line.Conversation] {
			said = append(said, line.Entry)
		}
	}
	slices.SortStableFunc(said, func(a, b conversation.Entry) int { return a.Time.Compare(b.Time) })
	return said, err
}
