package natsio

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/nats-io/nats.go"
)

// A tap subscribes to one subject of the embedded server, and reads every message into the same buffer.
// The stock client allocates each one afresh, which at a camera's rate is a quarter of the sidecar's
// CPU time, and under a flood lets the server's queue grow.
//
// It speaks the few lines of the NATS protocol that a subscriber needs, over a pipe that has no
// network, TLS or cluster to cope with.
type tap struct {
	pipe     net.Conn
	reader   *bufio.Reader
	messages messageReader
}

// openTap returns once the subscription holds.
func (c *Conn) openTap(subject string) (*tap, error) {
	pipe, err := c.embedded.server.InProcessConn()
	if err != nil {
		return nil, err
	}
	t := &tap{pipe: pipe, reader: bufio.NewReader(pipe)}
	if _, err = t.reader.ReadBytes('\n'); err == nil { // INFO
		// The pipe has no buffer, so the second write returns only when the server has acted on the first.
		_, err = fmt.Fprintf(pipe, "CONNECT {\"verbose\":false,\"headers\":true,\"auth_token\":%q}\r\nSUB %s 1\r\n", c.client.Opts.Token, subject)
	}
	if err == nil {
		_, err = io.WriteString(pipe, pong)
	}
	if err != nil {
		pipe.Close()
		return nil, err
	}
	return t, nil
}

// run hands each message, which is valid only meanwhile, to handle, until ctx ends or the server hangs up.
func (t *tap) run(ctx context.Context, handle func(*nats.Msg)) error {
	defer t.pipe.Close()
	defer context.AfterFunc(ctx, func() { t.pipe.Close() })()
	for {
		line, err := t.reader.ReadBytes('\n')
		if err != nil {
			return err
		}
		switch words := bytes.Fields(line); {
		case bytes.HasPrefix(line, []byte("PING")):
			_, err = io.WriteString(t.pipe, pong)
		case bytes.HasPrefix(line, []byte("MSG ")): // MSG subject id [reply] size
			err = t.deliver(words, 1, handle)
		case bytes.HasPrefix(line, []byte("HMSG ")): // HMSG subject id [reply] header-size size
			err = t.deliver(words, 2, handle)
		}
		if err != nil {
			return err
		}
	}
}

func (t *tap) deliver(words [][]byte, sizes int, handle func(*nats.Msg)) error {
	headerSize, size, _ := parseSizes(words, sizes) // the server has checked both
	return t.messages.deliver(t.reader, string(words[1]), headerSize, size, handle)
}

const lineBreak = "\r\n"

// A messageReader reads every message into memory that it has used before.
type messageReader struct{ header, payload []byte }

// deliver takes the headers, payload and line break that follow a message's line, and hands them to handle.
// That may keep the payload, if it leaves other memory in its place.
func (r *messageReader) deliver(from io.Reader, subject string, headerSize, size int, handle nats.MsgHandler) error {
	size -= headerSize
	r.header = slices.Grow(r.header[:0], headerSize)[:headerSize]
	r.payload = slices.Grow(r.payload[:0], size+len(lineBreak))[:size+len(lineBreak)]
	for _, part := range [...][]byte{r.header, r.payload} {
		if _, err := io.ReadFull(from, part); err != nil {
			return err
		}
	}
	if string(r.payload[size:]) != lineBreak {
		return errors.New("a message is longer than its line says")
	}
	message := &nats.Msg{Subject: subject, Data: r.payload[:size]}
	if headerSize > 0 {
		message.Header, _ = nats.DecodeHeadersMsg(r.header) // as with the stock client, damaged headers count as none
	}
	handle(message)
	r.payload = message.Data
	return nil
}
