package natsio

import (
	"bufio"
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/depthwatch/depthwatch/depth/lobby"
)

// acceptPause is the wait after a failed accept, as when the process has run out of files.
const acceptPause = 100 * time.Millisecond

// A door takes the embedded server's clients from the network, and passes on all that they and the server
// say, with two shortcuts. A message that only this process subscribes to goes straight to its handler: the
// server would allocate and copy each frame twice over, which is over a third of the sidecar's CPU time. And a
// summary goes straight to its subscribers, which spares four goroutines their waking.
type door struct {
	server    *server.Server
	listener  net.Listener
	token     string
	shortcuts shortcuts
	lobby     lobby.Lobby
	backlogs  sync.Map // of *backlog, by the subjects for which this process wants to know

	stop    context.CancelFunc
	workers sync.WaitGroup
}

func openDoor(embedded *server.Server, listener net.Listener, token string) *door {
	ctx, stop := context.WithCancel(context.Background())
	d := &door{server: embedded, listener: listener, token: token, stop: stop}
	d.workers.Go(func() {
		for ctx.Err() == nil {
			if client, err := listener.Accept(); err == nil {
				d.greet(ctx, client)
			} else if !errors.Is(err, net.ErrClosed) {
				time.Sleep(acceptPause)
			}
		}
	})
	return d
}

// close hangs up on every client, and stops the server.
func (d *door) close() {
	d.stop()
	d.listener.Close()
	d.workers.Wait()
	d.server.Shutdown()
	d.server.WaitForShutdown()
}

// greet returns once the server has taken a new client, so that a crowd waits in the kernel's queue.
func (d *door) greet(ctx context.Context, client net.Conn) {
	pipe, err := d.server.InProcessConn()
	if err != nil {
		client.Close()
		return
	}
	d.lobby.Enter(client)
	said := bufio.NewReader(pipe)
	_, _ = said.Peek(1) // INFO, or the end
	d.workers.Go(func() { d.serve(ctx, client, pipe, said) })
}

// serve joins a client to its pipe, from which said reads.
func (d *door) serve(ctx context.Context, client, pipe net.Conn, said *bufio.Reader) {
	defer d.lobby.Leave(client)
	defer client.Close()
	defer context.AfterFunc(ctx, func() { client.Close(); pipe.Close() })()
	socket := quiet(client)
	back := &returnPath{client: socket}
	d.workers.Go(func() {
		v := visitor{door: d, client: client, from: bufio.NewReader(socket), back: back, to: pipe, subscribed: make(map[string]subscription)}
		for err := error(nil); err == nil; {
			err = v.next()
		}
		pipe.Close()
		v.leave()
		_ = client.SetWriteDeadline(time.Now().Add(writeTimeout)) // for the server's last word
	})
	back.relay(said)
	pipe.Close()
}

// A visitor is what one client sends.
type visitor struct {
	door       *door
	client     net.Conn
	from       *bufio.Reader
	back       *returnPath
	to         io.Writer // the server
	admitted   bool      // it has shown the token, and wants no word that a message was taken
	taken      bool      // a message of its has had the shortcut
	involved   bool      // the server has had a message or a subscription of its
	messages   messageReader
	subscribed map[string]subscription // by id
	outbox     chan []byte             // made for its first plain subscription
}

type subscription struct {
	subject string
	remove  func() // takes it out of the shortcuts
}

// next passes on one line of the protocol, with its payload if it has one.
func (v *visitor) next() error {
	line, err := v.from.ReadSlice('\n')
	if err != nil {
		return v.passRest(line)
	}
	words := bytes.Fields(line)
	is := func(verb string) bool { return len(words) > 0 && bytes.EqualFold(words[0], []byte(verb)) }
	switch {
	case is("PUB"): // PUB subject [reply] size
		return v.publish(line, words, 1)
	case is("HPUB"): // HPUB subject [reply] header-size size
		return v.publish(line, words, 2)
	case is("PING") && v.taken && !v.involved && v.back.try(pong): // the server has nothing to catch up on
		return nil
	case is("PONG"): // the server minds none that it did not ask for
		v.back.answered()
	case is("CONNECT"):
		v.signIn(bytes.TrimSpace(line)[len("CONNECT"):])
	case is("SUB") && len(words) > 2: // SUB subject [queue] id
		v.subscribe(string(words[1]), string(words[len(words)-1]), len(words) == 3)
		v.involved = true
	case is("UNSUB") && len(words) > 1: // UNSUB id [messages]
		v.unsubscribe(string(words[1]), len(words) > 2)
	}
	_, err = v.to.Write(line)
	return err
}

// subscribe closes the shortcuts that would keep messages from this client. A plain subscription, which takes
// every message, can be served by one.
func (v *visitor) subscribe(subject, id string, plain bool) {
	if _, known := v.subscribed[id]; known || !server.SubjectsCollide(subject, subjectRoot+">") {
		return
	}
	sub := &interest{subject: subject, id: id}
	if plain && v.admitted && server.IsValidSubject(subject) {
		if v.outbox == nil {
			outbox := make(chan []byte, maxWaitingSummaries)
			v.door.workers.Go(func() { v.back.empty(outbox) })
			v.outbox = outbox
		}
		sub.outbox = v.outbox
	}
	v.subscribed[id] = subscription{subject, v.door.shortcuts.add(sub)}
}

// unsubscribe ends a subscription, or leaves it to the server if it is to end after some more messages.
func (v *visitor) unsubscribe(id string, later bool) {
	if sub, known := v.subscribed[id]; known {
		if delete(v.subscribed, id); later {
			v.subscribe(sub.subject, id, false)
		}
		sub.remove()
	}
}

// leave ends all of the client's subscriptions.
func (v *visitor) leave() {
	for id := range v.subscribed {
		v.unsubscribe(id, false)
	}
	if v.outbox != nil {
		close(v.outbox)
	}
}

func (v *visitor) signIn(connect []byte) {
	options := struct {
		Token   string `json:"auth_token"`
		Verbose bool   `json:"verbose"`
	}{Verbose: true}
	known := json.Unmarshal(connect, &options) == nil && subtle.ConstantTimeCompare([]byte(options.Token), []byte(v.door.token)) == 1
	if v.admitted = known && !options.Verbose; known {
		v.door.lobby.Leave(v.client)
	}
}

// publish takes a message whose line ends in so many sizes.
func (v *visitor) publish(line []byte, words [][]byte, sizes int) error {
	headerSize, size, ok := parseSizes(words, sizes)
	if !ok || !v.admitted {
		return v.passRest(line)
	}
	subject, asks := string(words[1]), len(words) > 2+sizes
	if b, watched := v.door.backlogs.Load(subject); watched {
		b.(*backlog).caughtUp.Store(v.back.caughtUp())
	}
	defer v.back.received(time.Now())
	if handle := v.door.shortcuts.find(subject); handle != nil && !asks {
		v.taken = true
		return v.messages.deliver(v.from, subject, headerSize, size, handle)
	}
	v.involved = true
	if _, err := v.to.Write(line); err != nil {
		return err
	}
	_, err := io.CopyN(v.to, v.from, int64(size+len(lineBreak)))
	return err
}

// passRest leaves the server to make what it can of a line, and of all that follows it.
func (v *visitor) passRest(line []byte) error {
	v.subscribe(">", "", false) // as it may, unseen
	if _, err := v.to.Write(line); err == nil {
		_, _ = v.from.WriteTo(v.to) // until either end hangs up
	}
	return io.EOF
}

// parseSizes reads the last one or two words of a message's line.
func parseSizes(words [][]byte, sizes int) (headerSize, size int, ok bool) {
	if len(words) < 2+sizes {
		return 0, 0, false
	}
	size, err := strconv.Atoi(string(words[len(words)-1]))
	if err == nil && sizes == 2 {
		headerSize, err = strconv.Atoi(string(words[len(words)-2]))
	}
	return headerSize, size, err == nil && 0 <= headerSize && headerSize <= size && size <= maxPayload
}
