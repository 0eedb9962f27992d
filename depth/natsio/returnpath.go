package natsio

import (
	"bufio"
	"bytes"
	"io"
	"sync"
	"time"
)

const (
	ping = "PING" + lineBreak
	pong = "PONG" + lineBreak

	// A link may be full once messages have been half-way in for over a third of the time, and that adds up to this.
	fullAfter = 250 * time.Millisecond
	// maxUnanswered bounds the pings that are timed.
	maxUnanswered = 64
)

// A returnPath carries what the server and the door say to one client, and times the client's queue.
//
// A client's answer to a ping waits behind the messages that it has queued, stamped or not. A client that is
// merely busy answers late too, so only one whose link may be full is asked, or judged by its answers.
type returnPath struct {
	writing sync.Mutex // held for a whole line or message
	client  io.Writer

	mu         sync.Mutex
	unanswered []time.Time // when each ping went, oldest first

	// These are for the goroutine that reads from the client.
	busy          time.Duration
	ended, pinged time.Time // the last message, and the door's last ping
}

// relay passes on what the server says, until either end hangs up.
func (p *returnPath) relay(said *bufio.Reader) {
	for {
		line, err := said.ReadBytes('\n')
		if err != nil {
			return
		}
		size := 0
		if words := bytes.Fields(line); len(words) > 0 && bytes.HasSuffix(words[0], []byte("MSG")) {
			_, size, _ = parseSizes(words, 1)
			size += len(lineBreak)
		}
		// A small message goes in one write, and a large one is never held whole.
		start, _ := said.Peek(min(size, said.Size()))
		p.writing.Lock()
		if err = p.write(append(line, start...)); err == nil {
			_, _ = said.Discard(len(start))
			if size > len(start) {
				_, err = io.CopyN(p.client, said, int64(size-len(start)))
			}
		}
		p.writing.Unlock()
		if err != nil {
			return
		}
	}
}

// empty sends whole messages until their channel is closed.
func (p *returnPath) empty(outbox <-chan []byte) {
	for message := range outbox {
		p.writing.Lock()
		_ = p.write(message) // the reader finds a client that has gone
		p.writing.Unlock()
	}
}

// write needs the writing lock.
func (p *returnPath) write(data []byte) error {
	if string(data) == ping {
		p.mu.Lock()
		if len(p.unanswered) < maxUnanswered {
			p.unanswered = append(p.unanswered, time.Now())
		}
		p.mu.Unlock()
	}
	_, err := p.client.Write(data)
	return err
}

// try says a line, unless something else is being said.
func (p *returnPath) try(line string) bool {
	if !p.writing.TryLock() {
		return false
	}
	defer p.writing.Unlock()
	return p.write([]byte(line)) == nil
}

// answered takes the client's answer to the oldest ping.
func (p *returnPath) answered() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unanswered = p.unanswered[min(1, len(p.unanswered)):]
}

// received notes a message that has just ended, and when it began.
func (p *returnPath) received(began time.Time) {
	now := time.Now()
	p.busy, p.ended = min(max(p.busy-began.Sub(p.ended)/2, 0)+now.Sub(began), 2*fullAfter), now
	if p.busy > fullAfter && now.Sub(p.pinged) >= backlogInterval/2 && p.try(ping) {
		p.pinged = now
	}
}

// caughtUp returns a time before which the client queued the message that is coming now, or nil if it has no queue.
func (p *returnPath) caughtUp() *time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.busy <= fullAfter || len(p.unanswered) == 0 {
		return nil
	}
	return new(p.unanswered[0])
}
