//go:build !linux

package natsio

import (
	"io"
	"net"
)

func quiet(conn net.Conn) io.ReadWriter { return conn }
