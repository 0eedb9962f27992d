package depth

import (
	"iter"
	"strings"
	"unicode"
)

// Content is what the name of a topic or a file says that its images hold. Infrared and confidence
// images are 16-bit grey too, so nothing but the name tells them from depth.
type Content uint8

// What a name can say.
const (
	Unnamed        Content = iota // nothing
	NamedDepth                    // depth
	NamedColour                   // a colour camera, to which depth may have been aligned
	NamedInfrared                 // the brightness of infrared light or heat
	NamedByproduct                // confidence, disparity, labels and the like
)

// ContentOf reads a name. The last telling word decides, so /depth_camera/ir is infrared, but
// nothing after "to" counts, so aligned_depth_to_infra1 is depth.
func ContentOf(name string) Content {
	content := Unnamed
	for word := range words(name) {
		switch word {
		case "to":
			if content != Unnamed {
				return content
			}
		case "rgb", "color", "colour":
			content = NamedColour
		case "ir", "infra", "infrared", "nir", "thermal", "amplitude", "intensity":
			content = NamedInfrared
		case "confidence", "conf", "disparity", "disp", "label", "labels", "mask", "segmentation", "instance":
			content = NamedByproduct
		case "compresseddepth": // a transport, which carries any 16-bit image
		default:
			if strings.Contains(word, "depth") {
				content = NamedDepth
			}
		}
	}
	return content
}

// NamedRectified reports whether the name of a topic, a file or a folder says that its images have had the lens's distortion taken out.
func NamedRectified(name string) bool {
	for word := range words(name) {
		if word == "rect" || word == "rectified" || word == "undistorted" || word == "undist" {
			return true
		}
	}
	return false
}

func words(name string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}
