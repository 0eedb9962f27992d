// Package link talks to Redis as a short-lived process on Wi-Fi must: in whole pipelines of one
// round trip each, with no retry, and with errors that name the mend and never the password.
package link

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// longestWait is only a backstop: every exchange has its context's deadline.
const longestWait = time.Minute

// Certificates are the PEM files for TLS. Each may be empty.
type Certificates struct {
	CAFile, CertFile, KeyFile string
}

// Link is a way to one Redis. It connects when it is first used, and is safe for concurrent use.
type Link struct {
	Address
	certificates Certificates

	once   sync.Once
	client redis.UniversalClient
	err    error
}

// New returns a link to address.
func New(address Address, certificates Certificates) *Link {
	return &Link{Address: address, certificates: certificates}
}

// Close ends the link's connections.
func (l *Link) Close() error {
	l.once.Do(func() { l.err = redis.ErrClosed })
	if l.client == nil {
		return nil
	}
	return l.client.Close()
}

// Exchange sends what queue adds to the pipeline, and waits for the answers until ctx ends. It fails
// if Redis could not be reached or signed in to, and then the commands must not be read. What Redis
// says to a single command is left on that command, for [Link.Refusal].
func (l *Link) Exchange(ctx context.Context, queue func(redis.Pipeliner)) error {
	if l.once.Do(l.connect); l.err != nil {
		return l.explain(l.err)
	}
	pipe := l.client.Pipeline()
	l.greet(ctx, pipe)
	greetings := pipe.Len()
	queue(pipe)

	// The library heeds a deadline while it reads, but not a cancellation.
	done := make(chan error, 1)
	go func() { done <- l.run(ctx, pipe, greetings) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return l.explain(ctx.Err())
	}
}

func (l *Link) run(ctx context.Context, pipe redis.Pipeliner, greetings int) error {
	commands, err := pipe.Exec(ctx)
	for i, command := range commands {
		if err := command.Err(); err != nil && (i < greetings || !concernsOneCommand(err)) {
			return l.explain(err)
		}
	}
	if err != nil && !concernsOneCommand(err) {
		return l.explain(err)
	}
	return nil
}

// AdmitsAnyone reports whether a key can be reached with no password or certificate. A Unix socket
// is guarded by its file's permissions instead.
func (l *Link) AdmitsAnyone(ctx context.Context, key string) bool {
	if l.unix {
		return false
	}
	address := l.Address
	address.user, address.password = "", ""
	anonymous := New(address, Certificates{CAFile: l.certificates.CAFile})
	defer anonymous.Close()
	var exists *redis.IntCmd
	return anonymous.Exchange(ctx, func(pipe redis.Pipeliner) { exists = pipe.Exists(ctx, key) }) == nil && exists.Err() == nil
}

// Refusal returns the first error that Redis gave to any of commands. A missing key is none.
func (l *Link) Refusal(commands ...redis.Cmder) error {
	for _, command := range commands {
		if err := command.Err(); err != nil && !errors.Is(err, redis.Nil) {
			return l.explain(err)
		}
	}
	return nil
}

// greet signs in and selects the database at the head of a pipeline. The client library would spend
// a round trip on each, which over Wi-Fi is a third of a hook's time. On a Cluster it has to, since
// the pipeline is split among the nodes.
func (l *Link) greet(ctx context.Context, pipe redis.Pipeliner) {
	switch {
	case l.cluster:
		return
	case l.user != "":
		pipe.AuthACL(ctx, l.user, l.password)
	case l.password != "":
		pipe.Auth(ctx, l.password)
	}
	if l.db != 0 {
		pipe.Select(ctx, l.db)
	}
}

func (l *Link) connect() {
	logging.Disable() // or each failed dial goes to a hook's stderr
	options := &redis.UniversalOptions{
		Addrs:                 l.hosts,
		MasterName:            l.master,
		SentinelUsername:      l.sentinelUser,
		SentinelPassword:      l.sentinelPassword,
		Protocol:              2,
		DisableIdentity:       true,
		MaxRetries:            -1,
		DialerRetries:         1,
		DialTimeout:           longestWait,
		ReadTimeout:           longestWait,
		ContextTimeoutEnabled: true,
		PipelinePoolSize:      -1,
	}
	if l.tls {
		if options.TLSConfig, l.err = l.certificates.config(); l.err != nil {
			return
		}
	}
	switch {
	case l.cluster:
		options.Username, options.Password = l.user, l.password
		l.client = redis.NewClusterClient(options.Cluster())
		return
	case l.master != "":
		l.client = redis.NewFailoverClient(options.Failover())
	default:
		simple := options.Simple()
		if simple.Network = "tcp"; l.unix {
			simple.Network = "unix"
		}
		l.client = redis.NewClient(simple)
	}
	l.client.AddHook(skipHello{})
}

// skipHello leaves out the library's opening HELLO, which asks for the protocol that a new
// connection speaks anyway. See [Link.greet].
type skipHello struct{}

func (skipHello) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		if command.Name() == "hello" {
			return nil
		}
		return next(ctx, command)
	}
}

func (skipHello) DialHook(next redis.DialHook) redis.DialHook { return next }

func (skipHello) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (c Certificates) config() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CAFile != "" {
		authorities, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, fmt.Errorf("redis_ca_file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("redis_ca_file %s holds no PEM certificate", c.CAFile)
		}
	}
	if c.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("redis_cert_file and redis_key_file: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
