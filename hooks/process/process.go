// Package process finds the host process that holds a conversation.
package process

import (
	"os"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

// info is what the system tells of a running process.
type info struct {
	name   string
	parent int
	start  int64
}

// Ancestors returns the processes that may be this one's host, nearest first: its parent and, while
// that is a shell or a wrapper, the parent of that. Which of them is the host shows with the
// conversation's second event, as a shell that only started the hook is another by then.
func Ancestors() []conversation.Host {
	const deepest = 8
	var hosts []conversation.Host
	boot := clock.Now().Boot
	for pid := os.Getppid(); pid > 0 && len(hosts) < deepest; {
		p, running := lookUp(pid)
		if !running {
			break
		}
		if hosts = append(hosts, conversation.Host{PID: pid, Start: p.start, Boot: boot}); !isWrapper(p.name) {
			break
		}
		pid = p.parent
	}
	return hosts
}

// Self returns this process.
func Self() conversation.Host {
	p, _ := lookUp(os.Getpid()) // where processes are hidden, it is never taken to be running
	return conversation.Host{PID: os.Getpid(), Start: p.start, Boot: clock.Now().Boot}
}

func isWrapper(name string) bool {
	switch name {
	case "sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "busybox",
		"env", "timeout", "time", "nice", "setsid", "flock", "sudo", "go", "depthwatch":
		return true
	}
	return strings.HasSuffix(name, ".sh")
}

// Narrow returns the nearest of a conversation's possible hosts that is among an event's too. If none
// is, another process has taken the conversation over.
func Narrow(known, seen []conversation.Host) []conversation.Host {
	if i := slices.IndexFunc(known, func(host conversation.Host) bool { return slices.Contains(seen, host) }); i >= 0 {
		return known[i : i+1]
	} else if len(seen) == 0 {
		return known
	}
	return seen
}

// Holds reports whether a conversation's host is among some processes.
func Holds(processes, hosts []conversation.Host) bool {
	return len(hosts) > 0 && slices.Contains(processes, hosts[len(hosts)-1])
}

// IsRunning reports whether a conversation's host still runs. One that was never known is taken to.
func IsRunning(hosts []conversation.Host) bool {
	if len(hosts) == 0 {
		return true
	}
	host := hosts[len(hosts)-1]
	p, running := lookUp(host.PID)
	return running && p.start == host.Start && host.Boot == clock.Now().Boot
}

// A Watch is [IsRunning] for many conversations, which often share a host. It asks once for each.
type Watch map[conversation.Host]bool

// IsRunning reports whether a conversation's host ran when it was first asked about.
func (w Watch) IsRunning(hosts []conversation.Host) bool {
	if len(hosts) == 0 {
		return true
	}
	host := hosts[len(hosts)-1]
	if _, known := w[host]; !known {
		w[host] = IsRunning(hosts)
	}
	return w[host]
}
