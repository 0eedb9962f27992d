package ros2

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
)

func TestTheNetworkFollowsROSsVariables(t *testing.T) {
	const reach, peers = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS"
	for _, c := range []struct {
		domain       string
		variables    map[string]string
		id           uint32
		holds, lacks string // in the configuration, or else in the error
	}{
		{"", nil, 0, `<Peers><Peer address="localhost"/></Peers>`, "<ParticipantIndex"},
		{"", map[string]string{"ROS_DOMAIN_ID": "7", "CYCLONEDDS_URI": "file:///my.xml"}, 7, "</CycloneDDS>,file:///my.xml", "AllowMulticast"},
		{"9", map[string]string{"ROS_DOMAIN_ID": "7"}, 9, "", "AllowMulticast"},
		{"", map[string]string{"ROS_LOCALHOST_ONLY": "1", peers: "robot"}, 0, `<NetworkInterface address="127.0.0.1"/>`, "robot"},
		{"", map[string]string{reach: "LOCALHOST", peers: "robot"}, 0, `false</AllowMulticast></General><Discovery><ParticipantIndex>auto</ParticipantIndex><Peers><Peer address="robot"/>`, "<Interfaces"},
		{"", map[string]string{peers: `a;b"<`}, 0, `<Peer address="a"/><Peer address="b&#34;&lt;"/>`, "AllowMulticast"},
		{"", map[string]string{reach: "SYSTEM_DEFAULT", peers: "robot"}, 0, "", "robot"},
		{"", map[string]string{reach: "OFF"}, 0, "lets no topic be found", "<"},
		{"233", nil, 0, "from 0 to 232", "<"},
	} {
		network, err := networkFrom(c.domain, func(name string) string { return c.variables[name] })
		text := network.config
		if err != nil {
			text = err.Error()
		}
		if network.domain != c.id || !strings.Contains(text, c.holds) || strings.Contains(text, c.lacks) {
			t.Errorf("%q with %v gave the domain %d and %s", c.domain, c.variables, network.domain, text)
		}
	}
}

func TestALibraryThatIsMissingOrOfAnotherVersionSaysWhatToInstall(t *testing.T) {
	old := filepath.Join(t.TempDir(), "libddsc.so.0.7.0")
	if err := os.Rename(livetest.Compile(t, "old_library.c", "-shared"), old); err != nil {
		t.Fatal(err)
	}
	for path, cause := range map[string]string{old: "is not of version 0.9, 0.10 or 11.0", old + ".absent": "cannot be loaded"} {
		options := DefaultOptions()
		options.LibraryFile = path
		_, err := Open("0", options, depth.Calibration{})
		livetest.Says(t, err, cause, "ros-$ROS_DISTRO-cyclonedds", "ros2.library_file")
	}
}
