package link

import (
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// The ports of a host that is given without one.
const (
	serverPort   = "6379"
	sentinelPort = "26379"
)

// Address is where Redis is, and how to sign in.
type Address struct {
	hosts              []string // or a socket's path
	unix, tls, cluster bool
	master             string // the group's name, with Sentinel
	db                 int

	user, password                 string
	sentinelUser, sentinelPassword string
}

// Parse reads one of
//
//	redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]
//	redis+cluster://[[USER]:PASSWORD@]HOST[:PORT],…
//	redis+sentinel://[[USER]:PASSWORD@]HOST[:PORT],…/GROUP[/DB][?sentinel_username=…&sentinel_password=…]
//	unix://[[USER]:PASSWORD@]/PATH[?db=DB]
//
// with "rediss" for TLS. Its errors quote nothing of the text: in a mistyped URL, any part may be the password.
func Parse(text string) (Address, error) {
	scheme, rest, ok := strings.Cut(strings.TrimSpace(text), "://")
	if !ok {
		scheme, rest = "redis", scheme
	}
	base, mode, _ := strings.Cut(strings.ToLower(scheme), "+")
	a := Address{unix: base == "unix", tls: base == "rediss", cluster: mode == "cluster"}
	sentinel := mode == "sentinel"
	if base != "redis" && !a.tls && !a.unix || mode != "" && (a.unix || !a.cluster && !sentinel) {
		return Address{}, errors.New("the URL must begin with redis://, rediss://, redis+sentinel://, redis+cluster:// or unix://")
	}
	// The last sign ends the password, so that one pasted without escapes still works.
	if sign := strings.LastIndexByte(rest, '@'); sign >= 0 {
		user, password, both := strings.Cut(rest[:sign], ":")
		if !both {
			user, password = "", user // as redis-cli reads it
		}
		a.user, a.password, rest = unescape(user), unescape(password), rest[sign+1:]
	}
	rest, query, _ := strings.Cut(rest, "?")
	db, err := a.parseQuery(query)
	if err != nil {
		return Address{}, err
	}
	if a.unix {
		a.hosts = []string{rest}
		return a, a.parseDB(db)
	}

	hosts, path, _ := strings.Cut(rest, "/")
	port := serverPort
	if sentinel {
		port = sentinelPort
		if a.master, path, _ = strings.Cut(path, "/"); a.master == "" {
			return Address{}, errors.New("the URL must name Sentinel's group, as in redis+sentinel://HOST,HOST/mymaster")
		}
	}
	if err := a.parseHosts(hosts, port); err != nil {
		return Address{}, err
	}
	if path = strings.TrimSuffix(path, "/"); path != "" {
		db = path
	}
	return a, a.parseDB(db)
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (a *Address) parseQuery(query string) (db string, err error) {
	for pair := range strings.SplitSeq(query, "&") {
		switch key, value, _ := strings.Cut(pair, "="); key {
		case "":
		case "db":
			db = value
		case "sentinel_username":
			a.sentinelUser = unescape(value)
		case "sentinel_password":
			a.sentinelPassword = unescape(value)
		default:
			return "", errors.New("the URL's only parameters are db, sentinel_username and sentinel_password")
		}
	}
	return db, nil
}

func (a *Address) parseHosts(list, defaultPort string) error {
	for entry := range strings.SplitSeq(list, ",") {
		host, port, err := net.SplitHostPort(entry)
		if err != nil {
			host, port, err = net.SplitHostPort(entry + ":" + defaultPort)
		}
		if number, _ := strconv.ParseUint(port, 10, 16); err != nil || host == "" || number == 0 || strconv.FormatUint(number, 10) != port {
			return errors.New("the URL needs a host and may have a port, as in redis://:PASSWORD@HOST:6379")
		}
		a.hosts = append(a.hosts, net.JoinHostPort(host, port))
	}
	if len(a.hosts) > 1 && !a.cluster && a.master == "" {
		return errors.New("a URL with several hosts must begin with redis+sentinel:// or redis+cluster://")
	}
	return nil
}

func (a *Address) parseDB(text string) error {
	if text == "" {
		return nil
	}
	db, err := strconv.ParseUint(text, 10, 31)
	if err != nil || a.cluster && db != 0 {
		return errors.New("the URL's database must be a number, and 0 on a Cluster")
	}
	a.db = int(db)
	return nil
}

// String names the server without its credentials.
func (a Address) String() string { return "Redis at " + strings.Join(a.hosts, ",") }
