package api

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth/lobby"
)

func TestSlowStrangersMakeRoom(t *testing.T) {
	c := serve(t)
	dial := func(text string) net.Conn {
		conn, err := net.Dial("tcp", strings.TrimPrefix(c.url, "http://"))
		if err == nil {
			t.Cleanup(func() { conn.Close() })
			_, err = io.WriteString(conn, text)
		}
		if err != nil {
			t.Fatal(err)
		}
		return conn
	}
	const request = "GET /state HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + testToken + "\r\n\r\n"
	known := dial("")
	replies := bufio.NewReader(known)
	ask := func() {
		t.Helper()
		_, _ = io.WriteString(known, request)
		response, err := http.ReadResponse(replies, nil)
		if err != nil {
			t.Fatal("a client with the token:", err)
		}
		response.Body.Close()
	}
	ask()
	first := dial("GET /state HTTP/1.1\r\n")
	for range lobby.Size {
		dial("GET /state HTTP/1.1\r\n")
	}
	_ = first.SetReadDeadline(time.Now().Add(clientPatience / 2))
	if _, err := io.ReadAll(first); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the oldest stranger is still connected")
	}
	ask()
	c.expect(http.StatusOK, "GET /healthz", "")
}

func TestAPoseOfNullsIsRefused(t *testing.T) {
	c := serve(t)
	c.expect(http.StatusBadRequest, "POST /robot", `{"pose":{"x":null,"y":null,"theta":null}}`)
	if pose := c.Tracker.Live().Robot.Pose; pose != nil {
		t.Errorf("the pose is %+v", pose)
	}
}
