package transcript

import (
	"slices"
	"strings"
	"time"
)

// A Listener is told what a transcript holds. Strings are valid only until its method returns.
type Listener interface {
	// Said is text that a person typed or the assistant wrote.
	Said(Message)
	// PassesOver is asked first about a prompt with a megabyte or more after it, which is then not Said.
	PassesOver(prompt string) bool
	// Follows reports whether the calls of a tool are wanted.
	Follows(tool string) bool
	// Called is the assistant's use of such a tool. Its input is JSON.
	Called(id, tool, input string, place Place)
	// Awaits reports whether the result of any call is wanted.
	Awaits() bool
	// Returned is a tool's result.
	Returned(id string, result Result)
	// Compacted is the host's record of a compaction.
	Compacted(Boundary)
}

// Place is where a row is in a transcript.
type Place struct {
	Offset int64     // in bytes
	Time   time.Time // zero if the row does not say
	// Sidechain marks a sub-agent's row, whose "user" is the agent that started it.
	Sidechain bool
}

// Message is a person's or the assistant's text.
type Message struct {
	Place
	Text   string
	ByUser bool
	// Skipped is set, in place of Text and Time, on an assistant's message that has no Markdown in it and a
	// megabyte or more of the transcript after it. Few of those are ever needed, and [TextAt] reads one.
	Skipped bool
}

// Result is what a tool gave back.
type Result struct {
	Place
	Failed bool
	Text   string
	Data   string // its structured form, as JSON
}

// Boundary is a compaction. What the host did not record is zero.
type Boundary struct {
	Place
	Trigger                   string
	Duration                  time.Duration
	TokensBefore, TokensAfter int
}

// notices are how the host's own texts start, which carry no flag.
var notices = []string{
	"<command-", "<local-command-", "<bash-", "<task-notification", "<teammate-message", "<agent-message", "<channel",
	"<cross-session-", "[Request interrupted", "[SCHEDULED TASK", "This session is being continued from",
	"Caveat: The messages below", "Base directory for this skill:",
}

// Typed reports whether a person wrote a text that the host files under their role.
func Typed(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && !isFrame(text) &&
		!slices.ContainsFunc(notices, func(notice string) bool { return notice[0] == text[0] && strings.HasPrefix(text, notice) })
}

// isFrame knows the first line with which the host passes on what a hook, a plugin or another agent wrote.
func isFrame(text string) bool {
	const longest = 120
	first, _, _ := strings.Cut(text[:min(len(text), longest)], "\n")
	if strings.HasPrefix(first, "[") {
		return strings.Contains(first, "NOT USER INPUT]")
	} else if strings.IndexByte(first, ':') < 0 {
		return false
	}
	sender, _, sent := strings.Cut(first, " sent a message")
	event, _, fed := strings.Cut(first, " hook feedback:")
	return fed && !strings.Contains(event, " ") ||
		sent && (strings.HasSuffix(sender, " session") || strings.HasSuffix(sender, " plugin") || sender == "The coordinator")
}

// Unframed returns a prompt without what a host or an editor has added to it in tags, and without
// lines that were copied from one of depthwatch's own blocks.
func Unframed(prompt string) string {
	for _, tag := range [...]string{"system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "depthwatch"} {
		for strings.IndexByte(prompt, '<') >= 0 {
			before, rest, opened := strings.Cut(prompt, "<"+tag)
			_, after, closed := strings.Cut(rest, "</"+tag+">")
			if !opened || !closed {
				break
			}
			prompt = before + "\n" + after
		}
	}
	if !strings.Contains(prompt, `: "`) {
		return prompt
	}
	var own strings.Builder
	for line := range strings.Lines(prompt) {
		if label, _, _ := strings.Cut(line, `: "`); label != "The user said" && label != "Agreed" && label != "Pinned" {
			own.WriteString(line)
		}
	}
	return own.String()
}
