// Package jsonedit changes values in a JSON or JSON5 file that a person wrote, and keeps every
// other byte: order, indentation, comments, line ends and a byte order mark.
//
// What is added follows the style around it, and removing it gives back the text as it was.
package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Path leads to a value through object keys and, in decimal, array indexes.
type Path []string

// To returns a longer path.
func (p Path) To(steps ...string) Path { return slices.Concat(p, steps) }

// Parent returns the path of the object or array that holds p's value.
func (p Path) Parent() Path { return p[:len(p)-1] }

func (p Path) String() string { return strings.Join(p, ".") }

// A Document is a text whose top value is an object.
type Document struct {
	text []byte
	root *node
	err  error
}

// Parse reads a JSON5 text, or with strict set, a JSON text. A blank one is an empty object.
func Parse(text []byte, strict bool) (*Document, error) {
	body := bytes.TrimPrefix(text, []byte("\ufeff"))
	if len(bytes.TrimSpace(body)) == 0 {
		return Parse([]byte("{}\n"), strict)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage))); ok && strict {
		return nil, fmt.Errorf("line %d: %w", lineAt(body, int(syntax.Offset)), syntax)
	}
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	if text[root.start] != '{' {
		return nil, errors.New("expected an object in { }")
	}
	return &Document{text: text, root: root}, nil
}

// Bytes returns the text, or the reason for the first edit that could not be made.
func (d *Document) Bytes() ([]byte, error) { return d.text, d.err }

// Raw returns the text of a value, or "" if there is none.
func (d *Document) Raw(path Path) string {
	n := d.find(path)
	if n == nil {
		return ""
	}
	return string(d.text[n.start:n.end])
}

// Text returns a string's value, or for a value of another kind the same as [Document.Raw].
func (d *Document) Text(path Path) string {
	if raw := d.Raw(path); raw != "" {
		return unquote([]byte(raw))
	}
	return ""
}

// Texts returns the [Document.Text] of each of a value's children.
func (d *Document) Texts(path Path) []string {
	var texts []string
	for _, child := range d.Children(path) {
		texts = append(texts, d.Text(child))
	}
	return texts
}

// Children returns the paths of an object's or array's values, in order.
func (d *Document) Children(path Path) []Path {
	n := d.find(path)
	if n == nil {
		return nil
	}
	paths := make([]Path, len(n.children))
	for i := range n.children {
		paths[i] = path.To(d.step(n, i))
	}
	return paths
}

// IsEmpty reports whether the value is an object or array with nothing in it, not even a comment.
func (d *Document) IsEmpty(path Path) bool {
	bare := strings.Join(strings.Fields(d.Raw(path)), "")
	return bare == "{}" || bare == "[]"
}

// Set gives a key its value, adding the objects that lead to it. An equal value stays as written.
func (d *Document) Set(path Path, value any) {
	if n := d.find(path); n != nil {
		if !equal(d.text[n.start:n.end], value) {
			d.splice(n.start, n.end, d.layoutOf(d.find(path.Parent())).value(value))
		}
		return
	}
	key := path[len(path)-1]
	if d.find(path.Parent()) == nil {
		d.Set(path.Parent(), map[string]any{key: value})
		return
	}
	d.add(path.Parent(), '{', key, value)
}

// SetRaw replaces an existing value with the given text.
func (d *Document) SetRaw(path Path, raw string) {
	n := d.find(path)
	d.splice(n.start, n.end, raw)
}

// Append adds a value to an array, which it makes if there is none.
func (d *Document) Append(path Path, value any) {
	if d.find(path) == nil {
		d.Set(path, []any{value})
		return
	}
	d.add(path, '[', "", value)
}

// Remove takes a value, if there is one, out of its object or array.
func (d *Document) Remove(path Path) {
	n := d.find(path)
	if n == nil {
		return
	}
	siblings := d.find(path.Parent()).children
	i := slices.Index(siblings, n)
	from, to := d.spaceBefore(n.entry), max(n.end, n.comma+1)
	if d.endsInLineComment(from) && !d.atLineEnd(to) {
		from = n.entry // the line break ends the comment
	}
	if n.comma == 0 && i > 0 {
		comma := siblings[i-1].comma
		d.splice(comma, to, string(d.text[comma+1:from]))
		return
	}
	d.splice(from, to, "")
}

// find returns a value's node, or nil. Of equal keys the last counts, as in JavaScript.
func (d *Document) find(path Path) *node {
	n := d.root
	for _, step := range path {
		i := len(n.children) - 1
		for i >= 0 && d.step(n, i) != step {
			i--
		}
		if i < 0 {
			return nil
		}
		n = n.children[i]
	}
	return n
}

func (d *Document) step(parent *node, i int) string {
	if d.text[parent.start] == '[' {
		return strconv.Itoa(i)
	}
	return parent.children[i].key
}

// add puts a value last in the object or array that begins with opener.
func (d *Document) add(path Path, opener byte, key string, value any) {
	parent := d.find(path)
	if d.text[parent.start] != opener {
		d.fail(fmt.Errorf("line %d: expected %s to begin with %c", lineAt(d.text, parent.start), path, opener))
		return
	}
	at := d.spaceBefore(parent.end - 1) // after any closing comment
	layout := d.layoutOf(parent)
	entry := layout.lead + layout.entry(opener, key, value)
	if len(parent.children) == 0 {
		if parent.end-parent.start == len("{}") {
			entry += layout.close
		}
		d.splice(at, at, entry)
		return
	}
	if last := parent.children[len(parent.children)-1]; last.comma == 0 {
		d.splice(last.end, at, ","+string(d.text[last.end:at])+entry)
		return
	}
	d.splice(at, at, entry+",")
}

// splice replaces a stretch of the text, provided that the result parses.
func (d *Document) splice(from, to int, replacement string) {
	text := slices.Concat(d.text[:from], []byte(replacement), d.text[to:])
	root, err := parse(text)
	if err != nil {
		d.fail(fmt.Errorf("the edit would damage it: %w", err))
		return
	}
	d.text, d.root = text, root
}

func (d *Document) fail(err error) { d.err = cmp.Or(d.err, err) }

// equal reports whether a text is JSON for the given value.
func equal(text []byte, value any) bool {
	var have, want any
	return json.Unmarshal(text, &have) == nil && json.Unmarshal(marshal(value), &want) == nil && reflect.DeepEqual(have, want)
}
