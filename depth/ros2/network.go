package ros2

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"strconv"
	"strings"
)

// maxDomain is the highest domain whose ports fit into 16 bits.
const maxDomain = 232

// tuning suits a reader of large messages. CYCLONEDDS_URI outranks it.
//
// Where there is no multicast, a node that starts late is found only by the next announcement, and
// only at a port that is tried. A small receive buffer loses the end of each frame, which has to be
// asked for again before the next frame replaces it.
const tuning = `<Discovery><SPDPInterval>2s</SPDPInterval><MaxAutoParticipantIndex>63</MaxAutoParticipantIndex></Discovery>` +
	`<Internal><SocketReceiveBufferSize max="16MiB"/><NackDelay>2ms</NackDelay><AutoReschedNackDelay>10ms</AutoReschedNackDelay></Internal>`

// network is where to look for the robot.
type network struct {
	domain uint32
	config string // for Cyclone DDS
}

// networkFrom reads the variables as ROS 2 does, so that discovery reaches no further than the robot's own.
func networkFrom(domain string, getenv func(string) string) (network, error) {
	id, err := strconv.ParseUint(cmp.Or(domain, strings.TrimSpace(getenv("ROS_DOMAIN_ID")), "0"), 10, 32)
	if err != nil || id > maxDomain {
		return network{}, fmt.Errorf("the domain, in ros2:DOMAIN or ROS_DOMAIN_ID, must be a number from 0 to %d", maxDomain)
	}
	// Nodes on this machine may use no multicast, so they are asked by their ports too.
	peers := append(strings.FieldsFunc(getenv("ROS_STATIC_PEERS"), func(r rune) bool { return r == ';' || r == ' ' }), "localhost")
	var general string
	switch reach := strings.ToUpper(getenv("ROS_AUTOMATIC_DISCOVERY_RANGE")); {
	case getenv("ROS_LOCALHOST_ONLY") == "1":
		general, peers = `<Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>`, []string{"localhost"}
	case reach == "LOCALHOST":
		general = `<AllowMulticast>false</AllowMulticast>`
	case reach == "SYSTEM_DEFAULT":
		peers = nil
	case reach != "" && reach != "SUBNET":
		return network{}, errors.New("ROS_AUTOMATIC_DISCOVERY_RANGE lets no topic be found: set it to LOCALHOST, SUBNET or SYSTEM_DEFAULT")
	}
	var discovery strings.Builder
	if general != "" || len(peers) > 1 { // others can then reach this one only at a well-known port
		discovery.WriteString("<ParticipantIndex>auto</ParticipantIndex>")
	}
	discovery.WriteString("<Peers>")
	for _, peer := range peers {
		fmt.Fprintf(&discovery, `<Peer address="%s"/>`, html.EscapeString(peer))
	}
	discovery.WriteString("</Peers>")
	const fragment = "<CycloneDDS><Domain>%s</Domain></CycloneDDS>,"
	reach := "<General>" + general + "</General><Discovery>" + discovery.String() + "</Discovery>"
	return network{uint32(id), fmt.Sprintf(fragment+fragment, tuning, reach) + getenv("CYCLONEDDS_URI")}, nil
}
