package conversation

import "strings"

// Stands reports whether a rule is to last beyond its conversation, as a record of the project's.
func (r Rule) Stands() bool { return r.By != "" }

// IsChosen reports whether it was a model that took the sentence for a rule.
func (r Rule) IsChosen() bool { return r.By == ByAgent || r.By == BySummary }

// Words returns what tells one rule from another: its text, whatever its case and closing punctuation.
func (r Rule) Words() string { return strings.ToLower(strings.TrimRight(r.Text, ".! ")) }
