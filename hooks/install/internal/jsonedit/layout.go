package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/internal/userfile"
)

// A layout is how the entries of one object or array are written.
type layout struct {
	lead   string // before an entry: a line end and the indentation, a space, or nothing
	close  string // before the closing bracket
	indent string // one level; empty where all is on one line
}

func (d *Document) layoutOf(parent *node) layout {
	newline, indent := userfile.Newline(d.text), "  "
	if top := d.root.children; len(top) > 0 {
		indent = cmp.Or(d.margin(top[0].entry), indent)
	}
	outer := newline + d.margin(parent.start)
	if len(parent.children) == 0 {
		return layout{lead: outer + indent, close: outer, indent: indent}
	}
	last := parent.children[len(parent.children)-1]
	before := string(d.text[d.spaceBefore(last.entry):last.entry])
	switch {
	case strings.Contains(before, "\n"):
		return layout{lead: newline + d.margin(last.entry), indent: indent}
	case d.endsInLineComment(d.spaceBefore(parent.end - 1)):
		return layout{lead: outer + indent, indent: indent}
	}
	return layout{lead: before}
}

// entry returns the text of an array's element, or of an object's key and value.
func (l layout) entry(opener byte, key string, value any) string {
	switch {
	case opener == '[':
		return l.value(value)
	case l.lead == "":
		return l.value(key) + ":" + l.value(value)
	}
	return l.value(key) + ": " + l.value(value)
}

func (l layout) value(value any) string {
	if l.indent == "" {
		return string(marshal(value))
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, marshal(value), "", l.indent) // its input is valid
	return strings.ReplaceAll(indented.String(), "\n", l.lead)
}

// marshal panics on a value that JSON cannot hold, which is the caller's mistake.
func marshal(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(text.Bytes())
}

// lineTo returns the part of a line that comes before offset.
func (d *Document) lineTo(offset int) []byte {
	return d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
}

// margin returns the indentation of the line that offset is on.
func (d *Document) margin(offset int) string {
	line := d.lineTo(offset)
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// spaceBefore returns where the white space that ends at offset begins.
func (d *Document) spaceBefore(offset int) int {
	return len(bytes.TrimRight(d.text[:offset], " \t\r\n"))
}

// endsInLineComment reports whether text put at offset, which is between tokens, would be part of a comment.
func (d *Document) endsInLineComment(offset int) bool {
	if !bytes.Contains(d.lineTo(offset), []byte("//")) {
		return false
	}
	_, err := parse(slices.Concat(d.text[:offset], []byte("#"), d.text[offset:]))
	return err == nil
}

func (d *Document) atLineEnd(offset int) bool {
	return bytes.HasPrefix(bytes.TrimLeft(d.text[offset:], " \t\r"), []byte("\n"))
}
