package phrase

import (
	"fmt"
	"strings"
)

// Gap stands, on a line of its own, for words that were left out of a message.
const Gap = "[…]"

// foldMark is in the middle of the line that stands for pasted bulk.
const foldMark = "[…pasted, "

// Part is a sentence that a message's writer typed, or a run of lines that they pasted.
type Part struct {
	Text   string // word for word
	Pasted bool
	// Continues is set if a sentence comes before it on that line, and Space is what parts the two.
	Continues bool
	Space     string
}

// Parts cuts a message up, and leaves out nothing but white space.
func Parts(message string) []Part {
	var parts []Part
	lines := readLines(message)
	for i := 0; i < len(lines); i++ {
		switch line := lines[i]; {
		case line.isPasted():
			end := pasteEnd(lines, i)
			parts = append(parts, Part{Text: join(lines[i:end]), Pasted: true})
			i = end - 1
		case line.text != "":
			rest := line.text
			for n, text := range split(line.text) {
				var space string
				space, rest, _ = strings.Cut(rest, text)
				parts = append(parts, Part{Text: text, Continues: n > 0, Space: space})
			}
		}
	}
	return parts
}

// Fold returns a message with each long paste cut to one line, which has its size and its two ends.
func Fold(message string) string {
	const (
		short      = 300 // bytes, as are the ends
		machineEnd = 100
		proseEnd   = 300
	)
	if len(message) <= short {
		return strings.TrimSpace(message)
	}
	var folded []string
	lines := readLines(message)
	for i := 0; i < len(lines); i++ {
		if !lines[i].isPasted() {
			folded = append(folded, lines[i].raw)
			continue
		}
		run := lines[i:pasteEnd(lines, i)]
		i += len(run) - 1
		text, end := join(run), proseEnd
		if isMachine(run[0].text) || isMachine(run[len(run)-1].text) || run[0].text[0] == '`' {
			end = machineEnd
		}
		if len(text) > max(short, 2*end) {
			head, tail := ends(text, end, end)
			text = strings.Join(strings.Fields(fmt.Sprintf("%s %s%d bytes…] %s", head, foldMark, len(text), tail)), " ")
		}
		folded = append(folded, text)
	}
	return strings.TrimSpace(strings.Join(folded, "\n"))
}

// pasteEnd returns the index after the last line of the paste that starts at a line.
func pasteEnd(lines []line, start int) int {
	end := start + 1
	for i := end; i < len(lines) && !isMark(lines[end-1].text) && !isMark(lines[i].text) && lines[i].own == ""; i++ {
		if lines[i].text != "" {
			end = i + 1
		}
	}
	return end
}

func isMark(line string) bool { return line == Gap || strings.Contains(line, foldMark) }

func join(lines []line) string {
	raw := make([]string, len(lines))
	for i, line := range lines {
		raw[i] = line.raw
	}
	return strings.TrimSpace(strings.Join(raw, "\n"))
}

// Ends returns a text, or if it has more than size bytes its two ends with a [Gap] between them.
func Ends(text string, size int) string {
	if len(text) <= size+len(Gap)+2 {
		return text
	}
	head, tail := ends(text, size*2/3, size/3)
	return head + " " + Gap + " " + tail
}

// ends returns up to so many bytes from each end of a text, cut between words where it can be.
func ends(text string, headSize, tailSize int) (head, tail string) {
	const wordReach = 15
	head, tail = text[:headSize], text[len(text)-tailSize:]
	if space := strings.LastIndexAny(head, " \n"); space > max(0, len(head)-wordReach) {
		head = head[:space]
	}
	if space := strings.IndexAny(tail, " \n"); space >= 0 && space < wordReach {
		tail = tail[space+1:]
	}
	return strings.ToValidUTF8(head, ""), strings.ToValidUTF8(tail, "")
}
