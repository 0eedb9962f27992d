//go:build soak

package soak

import (
	"net"
	"os"
	"os/exec"
	"testing"
)

// readerVariable turns the test binary into a program that only reads from the address in it.
const readerVariable = "TEST_ONLY_READ"

func TestMain(m *testing.M) {
	address := os.Getenv(readerVariable)
	if address == "" {
		m.Run()
		return
	}
	conn, err := net.Dial("tcp", address)
	for buffer := make([]byte, 1<<20); err == nil; {
		_, err = conn.Read(buffer)
	}
}

// startReader returns a socket to that program, and its process id.
func startReader(t *testing.T) (net.Conn, int) {
	listener := must[net.Listener](t)(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	reader := exec.Command(os.Args[0])
	reader.Env = []string{readerVariable + "=" + listener.Addr().String()}
	if err := reader.Start(); err != nil {
		t.Fatal(err)
	}
	conn := must[net.Conn](t)(listener.Accept())
	t.Cleanup(func() { _, _ = conn.Close(), reader.Wait() })
	return conn, reader.Process.Pid
}
