package link

import (
	"reflect"
	"strings"
	"testing"
)

var addresses = map[string]Address{
	"redis://robot.local":      {hosts: []string{"robot.local:6379"}},
	"robot.local:7000\r\n":     {hosts: []string{"robot.local:7000"}},
	"REDISS://[::1]/2/":        {hosts: []string{"[::1]:6379"}, tls: true, db: 2},
	"redis://pw@h":             {hosts: []string{"h:6379"}, password: "pw"},
	"redis://me:a%40b@h?db=1":  {hosts: []string{"h:6379"}, user: "me", password: "a@b", db: 1},
	"redis://:5%/a#b?c@d@h:1":  {hosts: []string{"h:1"}, password: "5%/a#b?c@d"},
	"unix://:pw@/run/r.s?db=3": {hosts: []string{"/run/r.s"}, unix: true, password: "pw", db: 3},
	"rediss+cluster://a,b:1":   {hosts: []string{"a:6379", "b:1"}, tls: true, cluster: true},
	"redis+sentinel://:pw@a,b:1/group/4?sentinel_username=u&sentinel_password=s%40": {
		hosts: []string{"a:26379", "b:1"}, master: "group", db: 4, password: "pw", sentinelUser: "u", sentinelPassword: "s@",
	},
}

func TestParse(t *testing.T) {
	for text, want := range addresses {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestParseRefusesWithoutQuoting(t *testing.T) {
	for _, text := range []string{
		"secret://h", "redis+secret://h", "redis://", "redis://me:secret", "redis://:secret@", "redis://:secret@h:99999",
		"redis://:secret@h/secret", "redis://h?password=secret", "redis://:secret@a,b", "redis+sentinel://:secret@a",
		"redis+cluster://:secret@a/1", "unix+cluster:///secret",
	} {
		if _, err := Parse(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range addresses {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := Parse(text); err == nil && (len(address.hosts) == 0 || strings.Contains(address.String(), "@")) {
			t.Errorf("%q was read as %v", text, address)
		}
	})
}
