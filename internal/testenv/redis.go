package testenv

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// Redis is a server on loopback that lasts until the test ends.
type Redis struct {
	Addr string
	// Client is the test's own way in. It knows no password.
	Client *redis.Client

	tb      testing.TB
	config  []string
	flags   []string
	process *exec.Cmd // nil for miniredis
	exited  chan struct{}
}

// AnyRedis starts redis-server, or miniredis where that is not installed.
func AnyRedis(tb testing.TB) *Redis {
	tb.Helper()
	if _, err := exec.LookPath("redis-server"); err == nil {
		return RealRedis(tb)
	}
	return MiniRedis(tb)
}

// MiniRedis starts a miniredis, which cannot be killed, hung or restarted.
func MiniRedis(tb testing.TB) *Redis {
	tb.Helper()
	r := &Redis{tb: tb}
	r.connect(miniredis.RunT(tb).Addr())
	return r
}

// RealRedis starts a redis-server that keeps nothing on disk, with further lines of configuration.
// In them, PORT stands for the server's port.
func RealRedis(tb testing.TB, config ...string) *Redis {
	tb.Helper()
	return startRedis(tb, nil, config)
}

func startRedis(tb testing.TB, flags, config []string) *Redis {
	tb.Helper()
	r := &Redis{tb: tb, flags: flags, config: config}
	tb.Cleanup(r.Kill)
	var err error
	for range 10 {
		// Below the ports that the system hands out, so that it is still free at a restart, and so
		// is a Cluster's bus, 10000 higher.
		r.Addr = "127.0.0.1:" + strconv.Itoa(11000+rand.IntN(10000))
		if err = r.start(); err == nil {
			r.connect(r.Addr)
			return r
		}
	}
	tb.Fatal(err)
	return nil
}

func (r *Redis) connect(addr string) {
	logging.Disable()
	r.Addr, r.Client = addr, redis.NewClient(&redis.Options{Addr: addr, Protocol: 2})
	r.tb.Cleanup(func() { r.Client.Close() })
}

func (r *Redis) start() error {
	dir := r.tb.TempDir()
	config := strings.Join(append([]string{"bind 127.0.0.1", "port PORT", "logfile log"}, r.config...), "\n")
	if err := os.WriteFile(filepath.Join(dir, "redis.conf"), []byte(strings.ReplaceAll(config, "PORT", r.port())), 0o600); err != nil {
		return err
	}
	args := r.flags
	if args == nil {
		args = []string{"--save", ""}
	}
	process, exited := exec.Command(Program(r.tb, "redis-server"), append([]string{"redis.conf"}, args...)...), make(chan struct{})
	process.Dir = dir
	if err := process.Start(); err != nil {
		return err
	}
	r.process, r.exited = process, exited
	go func() {
		_ = process.Wait() // it ends by being killed
		close(exited)
	}()
	var err error
	Eventually(r.tb, "redis-server is ready", func() bool {
		log, _ := os.ReadFile(filepath.Join(dir, "log"))
		select {
		case <-exited:
			err = fmt.Errorf("redis-server ended:\n%s", log)
			return true
		default:
			return strings.Contains(strings.ToLower(string(log)), "ready to accept") || strings.Contains(string(log), "+monitor")
		}
	})
	return err
}

func (r *Redis) port() string {
	_, port, _ := net.SplitHostPort(r.Addr)
	return port
}

// URL returns the server's URL, without a password.
func (r *Redis) URL() string { return "redis://" + r.Addr }

// Do runs a command that must succeed.
func (r *Redis) Do(args ...any) any {
	r.tb.Helper()
	reply, err := r.Client.Do(context.Background(), args...).Result()
	if err != nil {
		r.tb.Fatalf("redis %v: %v", args, err)
	}
	return reply
}

// Kill ends the server with SIGKILL.
func (r *Redis) Kill() {
	if r.process != nil {
		_ = r.process.Process.Kill() // it may be dead already
		<-r.exited
	}
}

// Restart brings the server back on the same port, empty.
func (r *Redis) Restart() {
	r.tb.Helper()
	r.Kill()
	if err := r.start(); err != nil {
		r.tb.Fatal(err)
	}
	Eventually(r.tb, "Redis answers", func() bool { return r.Client.Ping(context.Background()).Err() == nil })
}

// Hang stops the server, whose port goes on accepting connections, until resume is called.
func (r *Redis) Hang() (resume func()) {
	r.signal(syscall.SIGSTOP)
	return func() { r.signal(syscall.SIGCONT) }
}

func (r *Redis) signal(signal os.Signal) {
	if err := r.process.Process.Signal(signal); err != nil {
		r.tb.Fatal(err)
	}
}

// RedisCluster starts a Cluster of three nodes, and returns its URL.
func RedisCluster(tb testing.TB) (url string, nodes []*Redis) {
	tb.Helper()
	const slots = 16384
	var addrs []string
	for i := range 3 {
		node := RealRedis(tb, "cluster-enabled yes", "cluster-node-timeout 60000")
		if err := node.Client.ClusterAddSlotsRange(context.Background(), i*slots/3, (i+1)*slots/3-1).Err(); err != nil {
			tb.Fatal(err)
		}
		for _, other := range nodes {
			node.Do("cluster", "meet", "127.0.0.1", other.port())
		}
		nodes, addrs = append(nodes, node), append(addrs, node.Addr)
	}
	for _, node := range nodes {
		Eventually(tb, "the Cluster has formed", func() bool {
			return strings.Contains(node.Client.ClusterInfo(context.Background()).Val(), "cluster_state:ok")
		})
	}
	return "redis+cluster://" + strings.Join(addrs, ","), nodes
}

// RedisSentinel starts a primary, its replica and a Sentinel that is ready to fail over, and returns
// the group's URL.
func RedisSentinel(tb testing.TB) (url string, primary, replica *Redis) {
	tb.Helper()
	primary = RealRedis(tb, "repl-diskless-sync-delay 0")
	replica = RealRedis(tb, "replicaof 127.0.0.1 "+primary.port())
	Eventually(tb, "the replica follows", func() bool {
		return strings.Contains(replica.Client.Info(context.Background(), "replication").Val(), "master_link_status:up")
	})
	sentinel := startRedis(tb, []string{"--sentinel"}, []string{
		"sentinel monitor robots 127.0.0.1 " + primary.port() + " 1",
		"sentinel down-after-milliseconds robots 2000",
		"sentinel failover-timeout robots 5000",
	})
	Eventually(tb, "Sentinel knows the replica", func() bool {
		return strings.Contains(fmt.Sprint(sentinel.Do("sentinel", "replicas", "robots")), "master-link-status ok")
	})
	return "redis+sentinel://" + sentinel.Addr + "/robots", primary, replica
}
