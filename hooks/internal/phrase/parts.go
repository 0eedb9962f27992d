package phrase

import (
	"fmt"
	"strings"
	"unicode"
)

const (
	// Gap stands, on a line of its own, for words that were left out of a message.
	Gap = "[…]"
	// foldMark is in the middle of the line that stands for pasted bulk.
	foldMark = "[…pasted, "
)

// Part is a sentence of a message, or a run of lines that were pasted.
type Part struct {
	Text, Space string   // word for word, and the white space before it
	Said        Sentence // without its bullet; of a paste, only the voice counts

	end    int  // in the message
	isMark bool // it is a gap or a folded paste
}

// IsPasted reports whether the part is no sentence.
func (p Part) IsPasted() bool { return p.Said.Voice == Pasted }

// IsItem reports whether the part has a bullet or a number.
func (p Part) IsItem() bool { return cutBullet(p.Text) != p.Text }

// LeadsIn reports whether the part is a sentence that ends in a colon.
func (p Part) LeadsIn() bool {
	return !p.IsPasted() && strings.HasSuffix(strings.TrimRight(p.Text, "*_"), ":")
}

func (p Part) opensLine() bool      { return strings.Contains(p.Space, "\n") }
func (p Part) opensParagraph() bool { return strings.Count(p.Space, "\n") > 1 }

// IsCut reports whether words were left out of a message.
func IsCut(message string) bool {
	return strings.Contains(message, Gap) || strings.Contains(message, foldMark)
}

// Own returns the sentences of a message that its writer may have said, without what they pasted or quoted.
func Own(message string) (sentences []Sentence) {
	for _, p := range Parts(message) {
		if p.Said.Voice <= Doubtful {
			sentences = append(sentences, p.Said)
		}
	}
	return sentences
}

// Parts cuts a message up, and leaves out only the white space at its ends. A list stays with the order that heads it.
func Parts(message string) (joined []Part) {
	message = strings.TrimSpace(message)
	if len(message) > 2 && message[0] == '"' && strings.IndexByte(message[1:], '"') == len(message)-2 && strings.Contains(message, "\n") {
		message = strings.TrimSpace(message[1 : len(message)-1]) // as a script leaves them
	}
	parts := cutUp(message)
	assignVoices(parts)
	joined = parts[:0]
	for i := 0; i < len(parts); i++ {
		p, from := parts[i], i
		isOrder := p.Said.Voice == Typed && p.LeadsIn() && p.Said.gives()
		for ; i+1 < len(parts) && !p.isMark && !parts[i+1].isMark && parts[i+1].IsPasted() == p.IsPasted(); i++ {
			next := parts[i+1]
			isListed := next.IsItem() || !next.opensLine() || !next.opensParagraph() && !parts[from+1].IsItem()
			if !p.IsPasted() && (!isOrder || !isListed || next.end-p.end > maxSentence) {
				break
			}
		}
		if p.Text = message[p.end-len(p.Text) : parts[i].end]; isOrder {
			p.Said = Parse(cutBullet(p.Text))
		}
		joined = append(joined, p)
	}
	return joined
}

// cutUp returns a message's sentences, and as pasted each line that is a machine's.
func cutUp(message string) (parts []Part) {
	var last Part
	for typedUntil := 0; last.end < len(message); parts = append(parts, last) {
		rest := strings.TrimLeftFunc(message[last.end:], unicode.IsSpace)
		start := len(message) - len(rest)
		p := Part{Space: message[last.end:start], Said: Sentence{Voice: Pasted}}
		if start >= typedUntil {
			line := firstLine(rest)
			p.isMark = line == Gap || strings.Contains(line, foldMark)
			runsOn := last.IsPasted() && !p.opensParagraph() && p.opensLine() &&
				(!strings.HasSuffix(p.Space, "\n") && cutBullet(line) == line || last.Text[0] == '>' && wraps(last.Text, line))
			if p.Text = rest[:enclosed(rest)]; p.isMark || p.Text == "" && (runsOn || isMachine(line)) {
				p.Text = line
			} else if p.Text == "" {
				typedUntil = start + wrappedLength(rest)
			}
		}
		if p.Text == "" {
			p.Text = firstSentence(message[start:typedUntil])
			p.Said = Parse(cutBullet(p.Text))
		}
		p.end = start + len(p.Text)
		last = p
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
	var folded strings.Builder
	for _, p := range Parts(message) {
		end := machineEnd
		if len(p.Said.words) > 0 {
			end = proseEnd
		}
		if p.IsPasted() && len(p.Text) > max(short, 2*end) {
			head, tail := ends(p.Text, end, end)
			p.Text = strings.Join(strings.Fields(fmt.Sprintf("%s %s%d bytes…] %s", head, foldMark, len(p.Text), tail)), " ")
		}
		folded.WriteString(p.Space + p.Text)
	}
	return folded.String()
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
