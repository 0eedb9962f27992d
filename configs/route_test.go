package configs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/summarize/route"
)

// savedRoutes are one route, as it may be saved.
func savedRoutes() map[string]string {
	return map[string]string{
		"plain.yaml":   "stops:\n- {id: 1, name: lobby, x: 0, y: -2.5}\n- id: 2\n  name: café, east\n",
		"bare.yml":     "\ufeff---\r\n- {Name: lobby, X: '0', Y: -2.5, wait: 30}\r\n- café, east\r\n",
		"nested.yaml":  "route:\n  name: tour\n  waypoints:\n  - {name: lobby, pose: {position: {x: 0, y: -2.5, z: 0}}}\n  - {name: 'café, east', x: ~, y: }\n",
		"anchors.yaml": "home: &home {position: [0, -2.5]}\nstops:\n- {<<: *home, name: lobby}\n- name: café, east\n",
		"plain.json":   "[\n\t{\"id\": 1, \"name\": \"lobby\", \"x\": 0, \"y\": -25e-1, \"note\": \"\\ud83e\\udd95\"},\n\t{\"id\": \"2\", \"name\": \"caf\\u00e9, east\", \"x\": null, \"y\": null}]",
		"commas.json":  `{"Waypoints": [{"name": "lobby", "x": 0, "y": -2.5,}, {"name": "café, east"},]}`,
		"plain.csv":    "id,name,x,y\n1,lobby,0,-2.5\n2,\"café, east\",,\n",
		"excel.CSV":    "\ufeffsep=;\r\nMuseum tour;;;\r\n;;;\r\nName ;Y (m);X (m);ID;Note\r\nlobby;-2,5;0;1;a\r\n;;;\r\ncafé, east;;;2\r\n",
		"spaced.csv":   "# name, x, y\nlobby, 0, -2.5\n# a comment\n \"café, east\"\n",
		"tabs.tsv":     "waypoint_id\tname\tx\ty\t\n1\tlobby\t0\t-2.5\t\n2\tcafé,  east\t\t\t\n",
	}
}

func readSavedRoute(t *testing.T, name, text string) ([]route.Stop, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadRoute(path)
}

func TestReadRoute(t *testing.T) {
	want := []route.Stop{{ID: "1", Name: "lobby", Y: -2.5, Placed: true}, {ID: "2", Name: "café, east"}}
	for name, text := range savedRoutes() {
		if got, err := readSavedRoute(t, name, text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
	if stops, err := ReadRoute("route.yaml"); err != nil || len(stops) != 5 {
		t.Errorf("the sample has %d stops: %v", len(stops), err)
	}
}

func TestReadRouteNamesTheFault(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"r.yaml", "", "no stops"},
		{"r.yaml", "id,name\n1,lobby\n", "name the file .csv"},
		{"r.yaml", "- {id: 1, x: 2}", "stop 1: give both x and y"},
		{"r.yaml", "- {id: 1}\n- {name: hall}", "stop 2: give every stop an id"},
		{"r.yaml", "- {id: 1, x: .nan, y: 0}", `x is ".nan"`},
		{"r.yaml", "- {id: 1, x: 4,5, y: 0,25}", "decimal point"},
		{"r.yaml", "- {id: 1, pose: {position: [-4,5, 0,25]}}", "decimal point"},
		{"r.yaml", "- {id: 1, id: 2}", "each key once"},
		{"r.yaml", "- {title: lobby}", "needs an id or a name"},
		{"r.yaml", "- lobby\n---\n- hall", "one list"},
		{"r.json", `[{"id": 1, "x": [1], "y": 2}]`, "give x one value"},
		{"r.json", "// a tour\n{\"stops\": []}", "not JSON"},
		{"r.csv", "id,x,y\n1,0,0\nTotal,0,0\n", "row of totals"},
		{"r.csv", "1,lobby,0,0\n", "no line of headings"},
		{"r.csv", "id,name,x (cm),y (cm)\n", "in metres"},
		{"r.csv", "id,name,x,y\n\n1,lobby,0,5,2,5\n", "line 3 has more values"},
		{"r.csv", "id,name,x,y\n1,lobby,\"1,250\",0\n", "write 1.250 or 1250"},
		{"r.csv", "id,name\n1,\"lobby\n2,hall\n", "line 2"},
		{"r.csv", "id,name\n1,caf\xe9\n", "save the file as UTF-8"},
		{"r.csv", "name\n" + strings.Repeat("hall\n", maxStops+1), "the limit is 10000"},
	} {
		if _, err := readSavedRoute(t, test.name, test.text); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.60q: error %v, want one with %q", test.text, err, test.want)
		}
	}
}

func FuzzParseRoute(f *testing.F) {
	for name, text := range savedRoutes() {
		f.Add([]byte(text), filepath.Ext(name))
	}
	f.Fuzz(func(t *testing.T, text []byte, extension string) {
		stops, err := parseRoute(text, extension)
		if (err == nil) == (len(stops) == 0) {
			t.Fatalf("%d stops, with error %v", len(stops), err)
		}
		for _, stop := range stops {
			if stop.ID == "" || strings.Contains(stop.ID+stop.Name, "\n") {
				t.Fatalf("%+v", stop)
			}
		}
	})
}
