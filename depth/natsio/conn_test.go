package natsio_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// outside starts a server that is not the sidecar's own.
func outside(t *testing.T, options *server.Options) *server.Server {
	t.Helper()
	options.Host, options.Port, options.NoSigs, options.NoLog = "127.0.0.1", server.RANDOM_PORT, true, true
	options.AuthTimeout, options.TLSTimeout = 60, 60
	s, err := server.NewServer(options)
	must(t, err)
	s.Start()
	t.Cleanup(s.Shutdown)
	return s
}

func file(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func admitted(t *testing.T, options natsio.Options) {
	t.Helper()
	conn, f := connect(t, options, "robot"), livetest.Frame(64, 48, 1)
	source := livetest.Opened(t)(conn.Open(depth.Calibration{}))
	must(t, conn.PublishFrame(f))
	livetest.Expect(t, source, f)
	if strings.Contains(conn.URL(), "@") {
		t.Errorf("the URL %s holds credentials", conn.URL())
	}
}

func refused(t *testing.T, options natsio.Options, words string) {
	t.Helper()
	conn, err := natsio.Connect(options, "robot")
	if err == nil { // a TLS 1.3 server's refusal can look like a lost connection
		err = conn.Problem()
		conn.Close()
	}
	if livetest.Says(t, err, words); err != nil && strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error holds the password: %v", err)
	}
}

func TestEmbeddedServerIsPrivate(t *testing.T) {
	url := host(t).URL()
	refused(t, natsio.Options{URL: url}, "the file token")
	refused(t, natsio.Options{URL: url, Token: "hunter2"}, "the file token")
	admitted(t, natsio.Options{URL: strings.Replace(url, "//", "//"+token+"@", 1)})

	_, err := natsio.Host(natsio.Options{Listen: strings.TrimPrefix(url, "nats://")}, "robot", token)
	livetest.Says(t, err, "is taken", "--nats URL", "--nats-listen")
	_, err = natsio.Host(natsio.Options{Listen: "127.0.0.1:0"}, "robot", "")
	livetest.Says(t, err, "needs a token")
	for _, entity := range []string{"", "a.b", "*", ">", "a b", "a\r\nPUB"} {
		_, err := natsio.Connect(natsio.Options{URL: url, Token: token}, entity)
		livetest.Says(t, err, "cannot be part of a NATS subject")
	}
}

func TestValidate(t *testing.T) {
	must(t, natsio.DefaultOptions().Validate())
	for _, test := range []struct {
		options natsio.Options
		key     string
	}{
		{natsio.Options{Listen: ":4222"}, "nats.listen"},
		{natsio.Options{Listen: "127.0.0.1:70000"}, "nats.listen"},
		{natsio.Options{URL: "redis://host"}, "nats.url"},
		{natsio.Options{URL: "nats://robot:hunter2%@host"}, "nats.url"},
		{natsio.Options{URL: "nats://robot:1/hunter2@host"}, "nats.url"},
		{natsio.Options{URL: "nats://hunter2,x@host"}, "nats.url"},
		{natsio.Options{URL: "host", Password: "hunter2"}, "nats.user"},
		{natsio.Options{URL: "host", CertFile: "a"}, "nats.key_file"},
	} {
		err := test.options.Validate()
		if livetest.Says(t, err, test.key); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error holds the password: %v", err)
		}
	}
}

func TestPassword(t *testing.T) {
	address := outside(t, &server.Options{Username: "robot", Password: "p@ss"}).Addr().String()
	admitted(t, natsio.Options{URL: address, User: "robot", Password: "p@ss"})
	admitted(t, natsio.Options{URL: "nats://robot:p%40ss@" + address})
	refused(t, natsio.Options{URL: "nats://robot:hunter2@" + address}, "check the credentials")
}

func TestNKeyAndCredentialsFile(t *testing.T) {
	create := func(prefix nkeys.PrefixByte) (pair nkeys.KeyPair, public string) {
		pair, err := nkeys.CreatePair(prefix)
		must(t, err)
		public, err = pair.PublicKey()
		must(t, err)
		return pair, public
	}
	operator, operatorID := create(nkeys.PrefixByteOperator)
	account, accountID := create(nkeys.PrefixByteAccount)
	user, userID := create(nkeys.PrefixByteUser)
	seed, err := user.Seed()
	must(t, err)
	url := outside(t, &server.Options{Nkeys: []*server.NkeyUser{{Nkey: userID}}}).ClientURL()
	admitted(t, natsio.Options{URL: url, NKeyFile: file(t, seed)})
	refused(t, natsio.Options{URL: url, NKeyFile: file(t, []byte("hunter2"))}, "nats.nkey_file")

	accountJWT, err := jwt.NewAccountClaims(accountID).Encode(operator)
	must(t, err)
	userJWT, err := jwt.NewUserClaims(userID).Encode(account)
	must(t, err)
	credentials, err := jwt.FormatUserConfig(userJWT, seed)
	must(t, err)
	accounts := new(server.MemAccResolver)
	must(t, accounts.Store(accountID, accountJWT))
	url = outside(t, &server.Options{TrustedKeys: []string{operatorID}, AccountResolver: accounts}).ClientURL()
	admitted(t, natsio.Options{URL: url, CredentialsFile: file(t, credentials)})
	refused(t, natsio.Options{URL: url}, "check the credentials")
}

// certificate writes a self-signed certificate for loopback, and its key.
func certificate(t *testing.T) (certFile, keyFile string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	public, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	return file(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public})), file(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
}

func TestTLS(t *testing.T) {
	serverCert, serverKey := certificate(t)
	clientCert, clientKey := certificate(t)
	config, err := server.GenTLSConfig(&server.TLSConfigOpts{CertFile: serverCert, KeyFile: serverKey, CaFile: clientCert, Verify: true})
	must(t, err)
	url := outside(t, &server.Options{TLSConfig: config, TLSVerify: true}).ClientURL()
	admitted(t, natsio.Options{URL: url, CAFile: serverCert, CertFile: clientCert, KeyFile: clientKey})
	refused(t, natsio.Options{URL: url, CertFile: clientCert, KeyFile: clientKey}, "nats.ca_file")
	refused(t, natsio.Options{URL: url, CAFile: serverCert}, "NATS")
	refused(t, natsio.Options{URL: outside(t, &server.Options{}).ClientURL(), CAFile: serverCert}, "secure connection not available")
}

func TestServerComesLateAndRestarts(t *testing.T) {
	relay := livetest.NewRelay(t)
	open := func() *natsio.Conn {
		conn, err := natsio.Host(natsio.Options{URL: "nats://robot:hunter2@" + relay.Address}, "robot", token)
		must(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	sidecar, sender := open(), open()
	source := livetest.Opened(t)(sidecar.Open(depth.Calibration{}))
	for round := range uint64(2) {
		if problem := livetest.Problem(t, source, "NATS is away"); strings.Contains(problem, "hunter2") {
			t.Errorf("the problem holds the password: %s", problem)
		}
		testenv.Eventually(t, "the sender knows too", func() bool { return sender.Problem() != nil })
		if err := sender.PublishFrame(livetest.Frame(64, 48, 99)); !errors.Is(err, natsio.ErrAway) {
			t.Errorf("publishing to nowhere gives %v", err)
		}
		for range 1000 { // must not block
			sidecar.PublishSummary([]byte("{}"))
		}

		s := outside(t, &server.Options{Username: "robot", Password: "hunter2"})
		relay.To(s.Addr().String())
		testenv.Eventually(t, "both are back", func() bool { return sidecar.Flush() == nil && sender.Flush() == nil })
		f := livetest.Frame(64, 48, round)
		must(t, sender.PublishFrame(f))
		livetest.Expect(t, source, f)
		if health := source.Health(); health != (depth.Health{Received: round + 1, Lag: health.Lag}) {
			t.Errorf("health is %+v", health)
		}
		relay.To("")
		s.Shutdown()
	}
}

func TestFramesThatWaitedAreRefused(t *testing.T) {
	const limit = 500 * time.Millisecond
	s := outside(t, &server.Options{})
	sender, f := connect(t, natsio.Options{URL: s.ClientURL()}, "robot"), livetest.Frame(64, 48, 1)
	slow := testenv.NewProxy(t, s.Addr().String(), limit)
	source := livetest.Opened(t)(connect(t, natsio.Options{URL: slow.Addr, MaxLag: limit}, "robot").Open(depth.Calibration{}))
	must(t, sender.PublishFrame(f))
	if livetest.Problem(t, source, "too slow"); source.Health().Received > 0 {
		t.Errorf("a late frame passed: %+v", source.Health())
	}

	source = livetest.Opened(t)(connect(t, natsio.Options{URL: s.ClientURL(), MaxLag: limit}, "robot").Open(depth.Calibration{}))
	time.Sleep(2 * limit) // only answered pings can have kept it open
	testenv.Eventually(t, "a prompt frame passes", func() bool {
		must(t, sender.PublishFrame(f))
		return source.Health().Received > 0
	})
}

func TestSmallMaxPayloadIsExplained(t *testing.T) {
	conn := connect(t, natsio.Options{URL: outside(t, &server.Options{}).ClientURL()}, "robot")
	livetest.Problem(t, livetest.Opened(t)(conn.Open(depth.Calibration{})), "max_payload")
	must(t, conn.PublishFrame(livetest.Frame(848, 480, 1)))
	err := conn.PublishFrame(livetest.Frame(1280, 720, 1))
	if livetest.Says(t, err, "1280x720", "max_payload: 8MB"); errors.Is(err, natsio.ErrAway) {
		t.Error("waiting will not mend it")
	}
}
