package ros2

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/ros"
)

func TestAMessageShowsItsByteOrder(t *testing.T) {
	messages := []fixture.Message{
		fixture.Depth("16UC1", 0), fixture.Depth("16UC1", 0).In(""), fixture.Scan(1, 2), fixture.String(""), fixture.String("arrived"),
		fixture.TF(fixture.Optical("camera", "optical")), fixture.Pose(ros.OdometryType, depth.Pose{}), fixture.Pose(ros.PoseType, depth.Pose{}),
	}
	random := rand.New(rand.NewPCG(1, 0))
	for range 1000 {
		pose := depth.Pose{X: 20 * random.NormFloat64(), Y: float64(random.IntN(9)), Theta: random.NormFloat64()}
		messages = append(messages, fixture.Pose(ros.Pose2DType, pose), fixture.Pose(ros.PoseType, pose))
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		swapped := map[string]bool{} // with a topic for each type of pose; any other message must show it alone
		for _, m := range messages {
			last := swapped[m.Type] && (m.Type == ros.Pose2DType || m.Type == ros.PoseType)
			taken := m.CDR(order)
			taken[1] = 1
			if swapped[m.Type] = restoreOrder(m.Type, taken, last); !bytes.Equal(taken, m.CDR(order)) {
				t.Errorf("%s %.60v is not taken as %s", m.Type, m.Fields, order)
			}
		}
	}
}
