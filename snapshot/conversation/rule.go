package conversation

import "strings"

// Stands reports whether a rule is to last beyond its conversation, as a record of the project's.
func (r Rule) Stands() bool { return !r.Doubtful }

// Words returns what tells one rule from another: its text, whatever its case and closing punctuation.
func (r Rule) Words() string { return strings.ToLower(strings.TrimRight(r.Text, ".! ")) }
