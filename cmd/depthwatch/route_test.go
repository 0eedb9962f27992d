package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

func TestReportsMoveAlongARouteFile(t *testing.T) {
	user := testenv.NewUser(t)
	route := filepath.Join(user.Home, "tour.csv")
	if err := os.WriteFile(route, []byte("Name;X;Y\r\nLobby;0;0\r\nFossil Hall;3;4\r\nShop;3;8\r\nLobby;0;0\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	user.Sidecar("--loop", saveWall(t, user.Home, "wall.png"), wallIntrinsics, "--route", route)
	for _, step := range []struct{ flag, want string }{
		{"--pose=0,0,0", `"route":{"waypoint":"1","name":"Lobby","next":"2","distance":5,"bearing":53,"progress":0.25}`},
		{"--waypoint=FOSSIL HALL", `"route":{"waypoint":"2","name":"Fossil Hall","next":"3"`},
		{"--waypoint=lobby", `"route":{"waypoint":"4","name":"Lobby","progress":1}`},
	} {
		user.Run("report", step.flag)
		testenv.Eventually(t, "the status has "+step.want, func() bool {
			compact := strings.NewReplacer("\n", "", "  ", "", `": `, `":`)
			return strings.Contains(compact.Replace(user.Try("", "status", "--json").Stdout), step.want)
		})
	}
}

func TestPicturesGoBesideTheFramesTheyShow(t *testing.T) {
	user := testenv.NewUser(t)
	user.Run("summarize", saveWall(t, user.Home, "0.png"), saveWall(t, user.Home, "1.png"), wallIntrinsics, "--png", user.Home)
	if files, _ := filepath.Glob(filepath.Join(user.Home, "*.png")); len(files) != 4 {
		t.Errorf("the folder holds %q, want two frames and two pictures", files)
	}
}
