package natsio

import (
	"io"
	"net"
	"syscall"
	"unsafe"
)

// quiet returns a socket that reads and writes without telling Go's scheduler of a system call. These never
// block, and the first that it hears of after a rest wakes its monitor, which then polls every 20 µs until all
// is idle again. At a camera's rate that is a seventh of the sidecar's CPU time.
func quiet(conn net.Conn) io.ReadWriter {
	if socket, ok := conn.(syscall.Conn); ok {
		if raw, err := socket.SyscallConn(); err == nil {
			return quietSocket{raw}
		}
	}
	return conn
}

type quietSocket struct{ raw syscall.RawConn }

func (s quietSocket) Read(into []byte) (n int, err error) {
	if len(into) == 0 {
		return 0, nil
	}
	var errno syscall.Errno
	err = s.raw.Read(func(fd uintptr) bool {
		n, errno = transfer(syscall.SYS_READ, fd, into)
		return errno != syscall.EAGAIN
	})
	switch {
	case err != nil:
		return 0, err
	case errno != 0:
		return 0, errno
	case n == 0:
		return 0, io.EOF
	}
	return n, nil
}

func (s quietSocket) Write(data []byte) (written int, err error) {
	var errno syscall.Errno
	err = s.raw.Write(func(fd uintptr) bool {
		for errno = 0; errno == 0 && written < len(data); {
			var n int
			n, errno = transfer(syscall.SYS_WRITE, fd, data[written:])
			written += n
		}
		return errno != syscall.EAGAIN
	})
	if err == nil && errno != 0 {
		err = errno
	}
	return written, err
}

func transfer(call, fd uintptr, data []byte) (int, syscall.Errno) {
	for {
		n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)))
		if errno == 0 {
			return int(n), 0
		} else if errno != syscall.EINTR {
			return 0, errno
		}
	}
}
