package intrinsics

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/depthwatch/depthwatch/depth"
)

// section is a mapping of a YAML or JSON document. Its keys are in lower case and without separators,
// so that camera_matrix and cameraMatrix are one.
type section map[string]*yaml.Node

// parseDocument reads YAML, of which JSON is a part.
func parseDocument(text string) (File, error) {
	// OpenCV's first line is no valid directive, people paste code fences and write // comments in
	// JSON, and editors indent with tabs.
	text = strings.NewReplacer("%YAML:", "#", "%YAML ", "#", "```", "#", "://", "://", "//", " #", "\t", "  ", "\u00a0", " ").Replace(text)
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return File{}, fmt.Errorf("%w: %w", errSyntax, err)
	}
	if len(root.Content) == 0 {
		return File{}, errAbsent
	}
	return search(root.Content[0])
}

// search finds the calibration in a mapping or below it. Of several, it takes the depth camera's.
func search(node *yaml.Node) (File, error) {
	if node.Kind != yaml.MappingNode {
		return File{}, errAbsent
	}
	s := newSection(node)
	file, err := s.calibration()
	if !errors.Is(err, errAbsent) {
		return file, err
	}
	var others []File
	for pair := range slices.Chunk(node.Content, 2) {
		file, err := search(pair[1])
		if errors.Is(err, errAbsent) {
			continue
		}
		file.Unit = cmp.Or(file.Unit, s.unit())
		if depth.ContentOf(pair[0].Value) == depth.NamedDepth || err != nil {
			return file, err
		}
		others = append(others, file)
	}
	switch len(others) {
	case 0:
		return File{}, errAbsent
	case 1:
		return others[0], nil
	}
	return File{}, fmt.Errorf("it describes %d cameras and none is named depth: give --intrinsics fx,fy,cx,cy", len(others))
}

func newSection(mapping *yaml.Node) section {
	plain := strings.NewReplacer("camera.", "", "_", "", "-", "", " ", "")
	s := section{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		s[plain.Replace(strings.ToLower(pair[0].Value))] = pair[1]
	}
	return s
}

func (s section) calibration() (File, error) {
	matrix, err := s.numbers("cameramatrix", "intrinsicmatrix", "k", "camk", "intrinsics", "intrinsic")
	if err != nil {
		return File{}, err
	}
	if matrix == nil {
		if s["fx"] == nil {
			return File{}, errAbsent
		}
		matrix = []float64{s.number("fx"), s.number("fy"), s.number("cx", "ppx"), s.number("cy", "ppy")}
	}
	in, err := fromNumbers(matrix)
	if err != nil {
		return File{}, err
	}
	in.Width, in.Height = int(s.number("imagewidth", "width")), int(s.number("imageheight", "height"))
	if in.Width == 0 || in.Height == 0 {
		in.Width, in.Height = 0, 0
	}
	coefficients, err := s.numbers("distortioncoefficients", "distortioncoeffs", "distcoeffs", "distcoeff", "coeffs", "d")
	if err != nil {
		return File{}, err
	}
	if coefficients == nil {
		coefficients = []float64{s.number("k1"), s.number("k2"), s.number("p1"), s.number("p2"), s.number("k3")}
	}
	var model string
	if node := s["distortionmodel"]; node != nil {
		model = node.Value
	}
	rectified := in
	if p, _ := s.numbers("projectionmatrix", "p"); len(p) == 12 && p[0] > 0 { // one with a fault is as none
		rectified.Fx, rectified.Fy, rectified.Cx, rectified.Cy = p[0], p[5], p[2], p[6]
	}
	in.Distortion, err = depth.NewDistortion(model, coefficients)
	return File{Intrinsics: in, Rectified: rectified, Unit: s.unit()}, err
}

// unit reads a depth scale, which some tools give in metres a unit and others in units a metre.
// A value between the two has a meaning of the dataset's own, and is left to the user.
func (s section) unit() float64 {
	switch scale := s.number("depthscale", "depthunit", "depthunits", "depthmapfactor"); {
	case scale >= 100:
		return 1 / scale
	case scale > 0 && scale <= 0.01:
		return depth.Decimal(float32(scale))
	}
	return 0
}

// number returns the value of the first of the keys that has a number, or zero.
func (s section) number(keys ...string) float64 {
	for _, key := range keys {
		if node := s[key]; node != nil {
			if number, ok := parseNumber(node.Value); ok {
				return number
			}
		}
	}
	return 0
}

// numbers returns the first of the keys that has a list, a list of rows, or a matrix with "data".
func (s section) numbers(keys ...string) ([]float64, error) {
	for _, key := range keys {
		node := s[key]
		if node != nil && node.Kind == yaml.MappingNode {
			node = newSection(node)["data"]
		}
		if node != nil && node.Kind == yaml.SequenceNode {
			return flatten(nil, node)
		}
	}
	return nil, nil
}

func flatten(numbers []float64, node *yaml.Node) ([]float64, error) {
	if node.Kind != yaml.SequenceNode {
		number, ok := parseNumber(node.Value)
		if !ok {
			return nil, fmt.Errorf("line %d: %.20q is no number", node.Line, node.Value)
		}
		return append(numbers, number), nil
	}
	for _, item := range node.Content {
		var err error
		if numbers, err = flatten(numbers, item); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}
