package natsio

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
)

// Options names a NATS server and how to sign in to it.
type Options struct {
	// URL is an outside server, or several of one cluster with commas between. It may hold
	// user:password@ or token@. When it is empty, [Host] embeds a server.
	URL string `yaml:"url"`
	// Listen is the embedded server's HOST:PORT. Port 0 takes any free port.
	Listen string `yaml:"listen"`

	// User and Password sign in to an outside server.
	User string `yaml:"user"`
	// Password goes with User.
	Password string `yaml:"password"`
	// Token signs in to an outside server, or to another sidecar's embedded one.
	Token string `yaml:"token"`
	// CredentialsFile is a .creds file, holding a user's JWT and seed.
	CredentialsFile string `yaml:"credentials_file"`
	// NKeyFile holds a user's NKey seed.
	NKeyFile string `yaml:"nkey_file"`

	// CAFile holds the PEM certificates that vouch for the server, in place of the system's.
	// Setting it demands TLS, as does a tls:// URL.
	CAFile string `yaml:"ca_file"`
	// CertFile is a PEM client certificate, for a server that asks for one.
	CertFile string `yaml:"cert_file"`
	// KeyFile is the PEM key of CertFile.
	KeyFile string `yaml:"key_file"`

	// MaxLag is how late frames may be, on a slow link, before they are refused. Zero takes them however late.
	MaxLag time.Duration `yaml:"max_lag"`

	// Logger hears of lost connections and refused reports. Nil discards them.
	Logger *slog.Logger `yaml:"-"`
}

// DefaultOptions embeds a server on loopback, at the usual NATS port.
func DefaultOptions() Options {
	return Options{Listen: "127.0.0.1:4222", MaxLag: depth.DefaultMaxLag}
}

// Validate reports the first setting that cannot work. It opens no file and never quotes a secret.
func (o Options) Validate() error {
	if o.URL != "" {
		if _, err := o.hosts(); err != nil {
			return err
		}
	} else if _, err := o.listenHost(); err != nil {
		return err
	}
	switch {
	case o.MaxLag != 0 && o.MaxLag < 2*backlogInterval:
		return fmt.Errorf("nats.max_lag must be at least %s, or 0s for no limit", 2*backlogInterval)
	case o.Password != "" && o.User == "":
		return errors.New("nats.password needs nats.user")
	case o.CredentialsFile != "" && o.NKeyFile != "":
		return errors.New("nats.credentials_file holds its own key: leave out nats.nkey_file")
	case (o.CertFile == "") != (o.KeyFile == ""):
		return errors.New("nats.cert_file and nats.key_file go together: give both or neither")
	}
	return nil
}

// hosts returns URL without its credentials, for messages.
func (o Options) hosts() (string, error) {
	var hosts []string
	signedIn := strings.Contains(o.URL, "@")
	for server := range strings.SplitSeq(o.URL, ",") {
		server = strings.TrimSpace(server)
		if !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		// The parser's own error quotes the password. A bare / ? # or comma in one makes the part before it a host.
		u, err := url.Parse(server)
		if err != nil || u.Hostname() == "" || signedIn && u.User == nil && u.Port() == "" ||
			strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") ||
			!slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
			return "", errors.New("nats.url must be like nats://HOST:4222 or tls://USER:PASSWORD@HOST:4222, with any punctuation in the password percent-encoded")
		}
		hosts = append(hosts, u.Scheme+"://"+u.Host)
	}
	return strings.Join(hosts, ","), nil
}

func (o Options) listenHost() (string, error) {
	host, digits, splitErr := net.SplitHostPort(o.Listen)
	_, parseErr := strconv.ParseUint(digits, 10, 16)
	// An empty host would quietly open the server to the whole network.
	if splitErr != nil || parseErr != nil || host == "" {
		return "", fmt.Errorf("nats.listen is %q: give HOST:PORT, such as 127.0.0.1:4222", o.Listen)
	}
	return host, nil
}

// signIn returns the client's options for credentials and TLS.
func (o Options) signIn() ([]nats.Option, error) {
	options := []nats.Option{nats.UserInfo(o.User, o.Password), nats.Token(o.Token)}
	if o.CredentialsFile != "" {
		options = append(options, nats.UserCredentials(o.CredentialsFile))
	}
	if o.NKeyFile != "" {
		nkey, err := nats.NkeyOptionFromSeed(o.NKeyFile)
		if err != nil {
			return nil, fmt.Errorf("nats.nkey_file: %w", err)
		}
		options = append(options, nkey)
	}
	if o.CAFile != "" {
		options = append(options, nats.RootCAs(o.CAFile))
	}
	if o.CertFile != "" {
		options = append(options, nats.ClientCert(o.CertFile, o.KeyFile))
	}
	return options, nil
}
