package natsio

import (
	"bufio"
	"bytes"
	"io"
	"testing"

	"github.com/nats-io/nats.go"
)

func FuzzVisitor(f *testing.F) {
	const signIn = "CONNECT {\"auth_token\":\"secret\",\"verbose\":false}\r\n"
	f.Add([]byte(signIn + "PUB depthwatch.a 2\r\nhi\r\nHPUB depthwatch.a 12 13\r\nNATS/1.0\r\n\r\nx\r\nPING\r\n"))
	f.Add([]byte(signIn + "SUB depthwatch.* 1\r\nPUB depthwatch.a reply 0\r\n\r\n"))
	f.Add([]byte("PUB depthwatch.a 2\r\nhi\r\n"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		d, taken := &door{token: "secret"}, 0
		d.shortcuts.add(&interest{subject: "depthwatch.a", handle: func(*nats.Msg) { taken++ }})
		var passed bytes.Buffer
		v := visitor{door: d, from: bufio.NewReader(bytes.NewReader(sent)), back: &returnPath{client: io.Discard}, to: &passed, subscribed: make(map[string]subscription)}
		defer v.leave()
		for err := error(nil); err == nil; {
			err = v.next()
		}
		if taken == 0 && !bytes.HasPrefix(sent, passed.Bytes()) || taken > 0 && !bytes.ContainsAny(passed.Bytes(), "{") {
			t.Errorf("%d messages were taken, and the server got %q", taken, passed.Bytes())
		}
	})
}
