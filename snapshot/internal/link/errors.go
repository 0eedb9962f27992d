package link

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"syscall"

	"github.com/redis/go-redis/v9"
)

// ErrSilent is the failure that costs time: Redis gave no answer before the deadline.
var ErrSilent = errors.New("no answer in time")

// code returns the first word of an error that Redis itself sent, and is empty for any other.
func code(err error) string {
	reply, ok := errors.AsType[redis.Error](err)
	if !ok {
		return ""
	}
	word, _, _ := strings.Cut(reply.Error(), " ")
	return word
}

// concernsOneCommand tells an answer to one command from a failure of the whole exchange.
func concernsOneCommand(err error) bool {
	return !slices.Contains([]string{"", "NOAUTH", "WRONGPASS", "DENIED", "LOADING", "MOVED"}, code(err))
}

// explain never wraps err, whose text may repeat a password.
func (l *Link) explain(err error) error {
	if trouble := troubleOf(code(err)); trouble != "" {
		return fmt.Errorf("%s %s", l.Address, trouble)
	}
	cause := err.Error()
	for _, password := range []string{l.password, l.sentinelPassword} {
		if password != "" {
			cause = strings.ReplaceAll(cause, password, "[redacted]")
		}
	}
	failure, _ := errors.AsType[net.Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case code(err) != "":
		return fmt.Errorf("%s refuses: %s", l.Address, cause)
	case failure != nil && failure.Timeout(), errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s is unreachable: %w", l.Address, ErrSilent)
	case errors.Is(err, syscall.ECONNREFUSED):
		cause = "connection refused; start it, or check the address and its `bind` line"
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		cause = "it closed the connection; if it wants TLS, use rediss://"
	case untrusted:
		cause += "; name its authority in redis_ca_file"
	}
	return fmt.Errorf("%s is unreachable: %s", l.Address, cause)
}

func troubleOf(code string) string {
	switch code {
	case "NOAUTH":
		return "wants a password: give it as redis://:PASSWORD@HOST"
	case "WRONGPASS":
		return "refuses the user name or password in the URL"
	case "DENIED":
		return "is in protected mode: set `requirepass` there, and give the password in the URL"
	case "MOVED":
		return "is a Cluster node: use redis+cluster://"
	case "OOM":
		return "is full and refuses writes: raise its `maxmemory`"
	case "READONLY":
		return "is a read-only replica and refuses writes: name the primary, or use redis+sentinel://"
	case "MISCONF":
		return "cannot save to its disk and refuses writes: see its log"
	}
	return ""
}
