package jsonedit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"sync"
	"unicode"
	"unicode/utf8"
)

// maxDepth is far above any settings file, and keeps a hostile one from exhausting the stack.
const maxDepth = 200

// A node is a value's place in the text. Offsets are in bytes, and ends are exclusive.
type node struct {
	start, end int
	children   []*node // of an object or array

	// These describe the value as a child of its parent.
	key   string // empty in an array
	entry int    // where the key begins; in an array, start
	comma int    // the comma after the value, or 0
}

type parser struct {
	text []byte
	at   int
}

// parse reads JSON5, of which JSON is a part.
func parse(text []byte) (*node, error) {
	p := &parser{text: text}
	root, err := p.value(0)
	if err != nil {
		return nil, err
	}
	if p.skipSpace(); p.at < len(text) {
		return nil, p.expected("the end of the file")
	}
	return root, nil
}

func (p *parser) expected(what string) error {
	return fmt.Errorf("line %d: expected %s", lineAt(p.text, p.at), what)
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:offset], []byte("\n"))
}

// skipSpace passes white space, byte order marks and comments.
func (p *parser) skipSpace() {
	for p.at < len(p.text) {
		rest := p.text[p.at:]
		switch r, size := utf8.DecodeRune(rest); {
		case unicode.IsSpace(r) || r == '\ufeff':
			p.at += size
		case bytes.HasPrefix(rest, []byte("//")):
			comment, _, _ := bytes.Cut(rest, []byte("\n"))
			p.at += len(comment)
		case bytes.HasPrefix(rest, []byte("/*")) && bytes.Contains(rest[2:], []byte("*/")):
			p.at += bytes.Index(rest[2:], []byte("*/")) + len("/**/")
		default:
			return
		}
	}
}

// take passes the next byte after any space, if it is c.
func (p *parser) take(c byte) bool {
	p.skipSpace()
	if p.at == len(p.text) || p.text[p.at] != c {
		return false
	}
	p.at++
	return true
}

const quoted = `"(?:[^"\\\n]|\\\r\n|\\(?s:.))*"|'(?:[^'\\\n]|\\\r\n|\\(?s:.))*'`

var (
	keyForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + quoted + `|[\pL_$][\pL\pN_$]*)`)
	})
	scalarForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + quoted + `|true|false|null|[-+]?(?:Infinity|NaN|0[xX][0-9a-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?))`)
	})
)

func (p *parser) token(form *regexp.Regexp, what string) ([]byte, error) {
	token := form.Find(p.text[p.at:])
	if token == nil {
		return nil, p.expected(what)
	}
	p.at += len(token)
	return token, nil
}

func (p *parser) value(depth int) (n *node, err error) {
	p.skipSpace()
	n = &node{start: p.at}
	switch {
	case depth > maxDepth:
		err = p.expected(fmt.Sprint("at most ", maxDepth, " levels of nesting"))
	case p.take('{'):
		n.children, err = p.children('}', depth)
	case p.take('['):
		n.children, err = p.children(']', depth)
	default:
		_, err = p.token(scalarForm(), "a value")
	}
	n.end = p.at
	return n, err
}

func (p *parser) children(closer byte, depth int) ([]*node, error) {
	var children []*node
	for !p.take(closer) {
		if len(children) > 0 && children[len(children)-1].comma == 0 {
			return nil, p.expected("a comma or " + string(closer))
		}
		entry, key := p.at, ""
		if closer == '}' {
			token, err := p.token(keyForm(), "a key")
			if err != nil {
				return nil, err
			}
			if key = unquote(token); !p.take(':') {
				return nil, p.expected("a colon")
			}
		}
		child, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		child.entry, child.key = entry, key
		if p.take(',') {
			child.comma = p.at - 1
		}
		children = append(children, child)
	}
	return children, nil
}

// unquote returns a string's value, and any other token as it is. The escapes that JSON5 adds to
// JSON's stay as they were written.
func unquote(token []byte) string {
	if token[0] != '"' && token[0] != '\'' {
		return string(token)
	}
	inner := string(token[1 : len(token)-1])
	var text string
	if json.Unmarshal([]byte(`"`+inner+`"`), &text) != nil {
		return inner
	}
	return text
}
