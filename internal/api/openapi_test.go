package api

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/ask"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

type description struct {
	Paths map[string]map[string]struct {
		Security *[]yaml.Node
	}
	Components struct {
		Schemas map[string]struct{ Properties map[string]yaml.Node }
	}
}

func described(t *testing.T) (d description) {
	t.Helper()
	if err := yaml.Unmarshal(openAPI, &d); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestOpenAPIHasEveryRouteAndItsAccess(t *testing.T) {
	inFile, served := map[string]access{}, map[string]access{}
	for path, operations := range described(t).Paths {
		for method, operation := range operations {
			inFile[strings.ToUpper(method)+" "+path] = withToken
			if operation.Security != nil && len(*operation.Security) == 0 {
				inFile[strings.ToUpper(method)+" "+path] = anyone
			}
		}
	}
	for _, route := range new(Server).routes() {
		if route.access != socketOnly {
			served[strings.TrimSuffix(route.pattern, "{$}")] = route.access
		}
	}
	if diff := cmp.Diff(served, inFile); diff != "" {
		t.Errorf("routes (-served +described):\n%s", diff)
	}
}

func TestOpenAPISchemasHaveTheTypesFields(t *testing.T) {
	types := map[string]reflect.Type{
		"Error":           reflect.TypeFor[errorReply](),
		"Health":          reflect.TypeFor[healthReply](),
		"Pose":            reflect.TypeFor[depth.Pose](),
		"Report":          reflect.TypeFor[depth.Report](),
		"SnapshotRequest": reflect.TypeFor[snapshotRequest](),
		"Saved":           reflect.TypeFor[savedReply](),
		"Snapshot":        reflect.TypeFor[snapshot.Snapshot](),
		"State":           reflect.TypeFor[live.State](),
		"Ahead":           reflect.TypeFor[summarize.Ahead](),
		"Obstacle":        reflect.TypeFor[summarize.Obstacle](),
		"Fact":            reflect.TypeFor[live.Fact[string]](),
		"Bearing":         reflect.TypeFor[ask.Bearing](),
		"Way":             reflect.TypeFor[ask.Way](),
		"Blocker":         reflect.TypeFor[places.Blocker](),
		"Change":          reflect.TypeFor[places.Change](),
		"Raster":          reflect.TypeFor[places.Raster](),
		"Event":           reflect.TypeFor[live.Event](),
	}
	schemas := described(t).Components.Schemas
	for name, goType := range types {
		if diff := cmp.Diff(jsonFields(goType), slices.Sorted(maps.Keys(schemas[name].Properties))); diff != "" {
			t.Errorf("schema %s in openapi.yaml (-%s +described):\n%s", name, goType, diff)
		}
	}
}

func jsonFields(goType reflect.Type) (names []string) {
	for _, field := range reflect.VisibleFields(goType) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
