// Package container describes a file of ROS messages, and reads those that keep them in chunks.
package container

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/depthwatch/depthwatch/depth/ros"
)

// MaxChunk is the longest chunk or message in bytes, compressed or not. Recorders write about 1 MB.
const MaxChunk = 256 << 20

// MaxName is where the name of a topic or a type is cut, in bytes.
const MaxName = 256

// Topic is a named stream of messages of one type.
type Topic struct {
	Name          string
	Type          string // as ROS 1 spells it
	Serialisation ros.Serialisation
}

// NewTopic takes a name as a file holds it, and makes it fit to be shown in one line.
func NewTopic(name, typeName string, s ros.Serialisation) Topic {
	printable := func(text string) string {
		return strings.Map(func(r rune) rune {
			if !unicode.IsPrint(r) {
				return '?'
			}
			return r
		}, strings.Clone(text[:min(len(text), MaxName)]))
	}
	return Topic{Name: printable(name), Type: printable(ros.TypeName(typeName)), Serialisation: s}
}

func (t Topic) String() string { return t.Name }

// Message is one serialised message.
type Message struct {
	Topic Topic
	Time  time.Time // when it was recorded
	Data  []byte
	// Progress is roughly how much of the file lies up to here, from 0 to 1.
	Progress float64
}

// Bag is an open file of messages. Several reads may run at once.
type Bag interface {
	// Firsts returns the first readable message of every wanted topic that has one. With a [*Damage]
	// it returns those that it found.
	Firsts(ctx context.Context, want func(Topic) bool) ([]Message, error)
	// Read gives the wanted messages to yield in the order of writing, until it returns false. Their
	// data are valid during the call. It reads past damage where it can, and then returns a [*Damage].
	Read(ctx context.Context, want func(Topic) bool, yield func(Message) bool) error
	Close() error
}

// Damage says that part of a file is missing or cannot be read.
type Damage struct{ What string }

func (d *Damage) Error() string { return d.What }

// CutOff is the damage of a file that ends early.
func CutOff(size int64) error {
	return &Damage{fmt.Sprintf("it is cut off after %d bytes, as by a power loss", size)}
}

// DamagedAt is damage within a file.
func DamagedAt(offset int64, cause any) error {
	return &Damage{fmt.Sprintf("it is damaged or cut off at byte %d (%v)", offset, cause)}
}
