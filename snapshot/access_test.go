package snapshot_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/snapshot/mirror"
)

const password = "Tr0ub4dor"

// crosses checks that records, the live state and answers get from one machine to another.
func crosses(t *testing.T, opts snapshot.Options) {
	t.Helper()
	robot, laptop := startSidecar(t, opts), open(t, beside(t, opts))
	defer robot.stop()
	id := save(t, robot.store, snapshot.Compaction, "a")
	equal(t, "warnings", warnings(robot.store), "")
	equal(t, "latest", must(laptop.Latest(t.Context())).ID, id)
	await(t, laptop, live.NoFrameYet)
	testenv.Eventually(t, "a question is answered, without the secret", func() bool {
		return string(mirror.Ask(t.Context(), laptop, "/echo/a")) == `"a, and the password is [redacted]"`+"\n\xff"
	})
	equal(t, "the reply to an unknown question", string(mirror.Ask(t.Context(), laptop, "/other")), "")
}

// refused checks that Redis is not used, and that the reason is told without the password.
func refused(t *testing.T, opts snapshot.Options, reason string) {
	t.Helper()
	store := open(t, opts)
	save(t, store, snapshot.Compaction, "a")
	state := client.New(store).Live(t.Context())
	equal(t, "condition", state.Condition, live.RedisUnreachable)
	for _, told := range []string{state.Detail, warnings(store)} {
		if contains(t, told, reason); strings.Contains(told, password) {
			t.Errorf("the password is in %q", told)
		}
	}
}

func TestPasswordAndACLUser(t *testing.T) {
	t.Parallel()
	server := testenv.RealRedis(t, "requirepass "+password,
		"user robot on >p@ss/w#rd? ~memorable:robot:* +@read +@write +@connection +eval +time -@dangerous")
	crosses(t, machine(t, "redis://:"+password+"@"+server.Addr+"/2"))
	crosses(t, machine(t, "redis://robot:p%40ss%2Fw%23rd%3F@"+server.Addr))
	crosses(t, machine(t, "redis://robot:p@ss/w#rd?@"+server.Addr+"/1"))
	refused(t, machine(t, server.URL()), "wants a password")
	refused(t, machine(t, "redis://robot:"+password+"@"+server.Addr), "user name or password")
	refused(t, machine(t, "redis://:"+password+"@"+server.Addr+"/99"), "out of range")

	other := machine(t, "redis://robot:p@ss/w#rd?@"+server.Addr)
	other.Entity = "rover"
	refused(t, other, "NOPERM")
}

func TestServerThatRepeatsThePassword(t *testing.T) {
	t.Parallel()
	refused(t, machine(t, "redis://:"+password+"@"+testenv.RealRedis(t, `rename-command auth ""`).Addr), "unknown command")
}

func TestUnixSocket(t *testing.T) {
	t.Parallel()
	socket := filepath.Join(shortDir(t), "redis.sock")
	testenv.RealRedis(t, "unixsocket "+socket)
	crosses(t, machine(t, "unix://"+socket+"?db=1"))
}

func TestClusterNodeGivenAsAServer(t *testing.T) {
	t.Parallel()
	_, nodes := testenv.RedisCluster(t)
	refused(t, machine(t, nodes[0].URL()), "redis+cluster://")
}

func TestACLUserOnACluster(t *testing.T) {
	t.Parallel()
	url, nodes := testenv.RedisCluster(t)
	for _, node := range nodes {
		node.Do("acl", "setuser", "robot", "on", ">"+password, "~memorable:robot:*", "+@read", "+@write", "+@connection",
			"+eval", "+time", "-@dangerous", "+cluster|slots", "+cluster|shards")
	}
	crosses(t, machine(t, strings.Replace(url, "://", "://robot:"+password+"@", 1)))
	refused(t, machine(t, strings.Replace(url, "://", "://robot:"+password+"x@", 1)), "password")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	certificate, key := selfSigned(t)
	server := testenv.RealRedis(t, "port 0", "tls-port PORT", "tls-cert-file "+certificate, "tls-key-file "+key,
		"tls-ca-cert-file "+certificate, "requirepass "+password)
	opts := machine(t, "rediss://:"+password+"@"+server.Addr)
	refused(t, opts, "redis_ca_file")
	opts.RedisCAFile = key
	refused(t, opts, "no PEM certificate")
	opts.RedisCAFile, opts.RedisCertFile, opts.RedisKeyFile = certificate, certificate, key
	crosses(t, opts)
	refused(t, machine(t, server.URL()), "rediss://")
}

func selfSigned(t *testing.T) (certificateFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "test"
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	return write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, public, private))),
		write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))
}
