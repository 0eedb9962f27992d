// Package ros2 takes depth, scans, tf and poses straight from a ROS 2 robot, through DDS.
//
// It loads Cyclone DDS at run time, which also reads what Fast DDS writes. It only subscribes: it
// publishes no topic, and is no ROS node. It follows ROS_DOMAIN_ID, ROS_LOCALHOST_ONLY,
// ROS_AUTOMATIC_DISCOVERY_RANGE, ROS_STATIC_PEERS and CYCLONEDDS_URI.
package ros2

import (
	"context"
	"fmt"
	"os"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
	"github.com/depthwatch/depthwatch/depth/ros2/internal/cyclone"
)

// Open joins a domain, or if that is empty the one in ROS_DOMAIN_ID, and waits there for the robot's
// topics. A process can have one source open in each domain.
func Open(domain string, options Options, calibration depth.Calibration) (depth.LiveSource, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	network, err := networkFrom(domain, os.Getenv)
	if err != nil {
		return nil, err
	}
	library, err := cyclone.Load(options.LibraryFile)
	if err != nil {
		return nil, fmt.Errorf("ros2 needs Cyclone DDS, which cannot be loaded (%w): install ros-$ROS_DISTRO-cyclonedds and source ROS's setup.bash, "+
			"or install Debian's or Ubuntu's cyclonedds-dev, or give the path of libddsc as ros2.library_file", err)
	}
	return redial.Start(fmt.Sprintf("looking for topics in ROS 2 domain %d", network.domain), func(ctx context.Context, mailbox *depth.Mailbox) error {
		participant, err := library.Join(network.domain, network.config)
		if err != nil { // as at boot, before the network is up
			return fmt.Errorf("ROS 2 domain %d: %w: check CYCLONEDDS_URI and its network interface; standard error has the library's reason", network.domain, err)
		}
		defer participant.Close()
		s := newSession(participant, network.domain, options, calibration, mailbox)
		s.live.Note(fmt.Sprintf("in ROS 2 domain %d, through Cyclone DDS %s (%s)", network.domain, library.Version, library.Path))
		return s.run(ctx)
	}), nil
}
