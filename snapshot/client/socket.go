package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/internal/codec"
	"github.com/depthwatch/depthwatch/snapshot/internal/disk"
)

const (
	socketFile = "sidecar.sock"
	// A sidecar answers from memory, so one that takes longer than this is hung.
	socketTimeout = 3 * time.Second
)

// errNoSocket means that nothing listens, as against a sidecar that is there and fails.
var errNoSocket = errors.New("no sidecar is listening")

// SocketPath returns where this entity's sidecar listens, in a private folder that it makes if need
// be. Without [snapshot.Options.SocketDir] that is the entity's own, unless its path is too long for a socket.
func (c Client) SocketPath() (string, error) {
	if err := disk.MakeDir(c.store.Folder().Dir); err != nil {
		return "", err
	}
	path, outside, err := c.socketPath()
	if err == nil {
		err = disk.MakeDir(filepath.Dir(path))
	}
	if err == nil && outside {
		err = disk.CheckPrivate(filepath.Dir(path))
	}
	return path, err
}

// socketPath also tells whether the path is under /tmp, which other users can write to.
func (c Client) socketPath() (path string, outside bool, err error) {
	if c.store.Options().SocketDir != "" {
		return filepath.Join(c.store.Options().SocketDir, c.store.Entity()+".sock"), false, nil
	}
	dir, err := filepath.EvalSymlinks(c.store.Folder().Dir) // so that all names of one folder agree
	if err != nil {
		return "", false, err
	}
	if path = filepath.Join(dir, socketFile); len(path) <= snapshot.MaxSocketPath {
		return path, false, nil
	}
	// Not TMPDIR, which differs between a service, a shell and an agent's hooks.
	return fmt.Sprintf("/tmp/depthwatch-%d/%s.sock", os.Getuid(), codec.Digest(dir)), true, nil
}

// dialSidecar connects to this user's sidecar, else to the packaged service.
func (c Client) dialSidecar() (conn net.Conn, via string, err error) {
	if path, outside, err := c.socketPath(); err == nil && (!outside || disk.CheckPrivate(filepath.Dir(path)) == nil) {
		if conn, err := net.Dial("unix", path); err == nil {
			return conn, "socket", nil
		}
	}
	if !c.usesService() {
		return nil, "", errNoSocket
	}
	conn, err = net.Dial("unix", filepath.Join(c.store.Options().ServiceDir, c.store.Entity()+".sock"))
	if errors.Is(err, os.ErrPermission) {
		return nil, "", fmt.Errorf("%w to this user: join the group depthwatch to use the service", errNoSocket)
	} else if err != nil {
		return nil, "", errNoSocket
	}
	return conn, "service", nil
}

// usesService is false for a state folder that was chosen: two state folders share nothing.
func (c Client) usesService() bool {
	return c.store.Options().ServiceDir != "" && c.store.Options().StateDir == snapshot.DefaultOptions().StateDir
}

// askSidecar makes one HTTP request on the sidecar's socket, and decodes the reply into answer if
// that is not nil. An [http.Client] would only add goroutines and a pool to a process that asks once.
func (c Client) askSidecar(ctx context.Context, method, target string, body []byte, answer any) (via string, err error) {
	conn, via, err := c.dialSidecar()
	if err != nil {
		return "", err
	}
	defer conn.Close()
	timeout := socketTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = time.Until(deadline) / 2 // the rest is for answering without it
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	status, reply, err := roundTrip(conn, method, target, body)
	switch {
	case err != nil:
		return via, errors.New("the sidecar did not answer on its socket: restart it if this lasts")
	case status >= http.StatusMultipleChoices:
		return via, Refusal{status, inert.Text(gjson.GetBytes(reply, "error").String(), 400)}
	case answer != nil && decode(reply, answer) != nil:
		return via, errors.New("the sidecar's answer cannot be read: run the same version of depthwatch for both")
	}
	return via, nil
}

// roundTrip speaks HTTP/1.0, whose reply is all that comes until the connection is closed.
func roundTrip(conn net.Conn, method, target string, body []byte) (status int, reply []byte, err error) {
	const request = "%s %s HTTP/1.0\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
	if _, err := fmt.Fprintf(conn, request, method, target, len(body), body); err != nil {
		return 0, nil, err
	}
	response := bytes.NewBuffer(make([]byte, 0, 4<<10))
	if _, err := response.ReadFrom(io.LimitReader(conn, codec.MaxSize)); err != nil {
		return 0, nil, err
	}
	head, reply, _ := bytes.Cut(response.Bytes(), []byte("\r\n\r\n"))
	_, code, _ := bytes.Cut(head, []byte(" "))
	status, err = strconv.Atoi(string(code[:min(len(code), len("200"))]))
	return status, reply, err
}
