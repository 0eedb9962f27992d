package picture

import (
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// boxOnTheLeft returns a frame of that size, understood.
func boxOnTheLeft(t *testing.T, width, height int) (*depth.Frame, *summarize.View, *summarize.Summary) {
	t.Helper()
	camera := sim.NewCamera(width, height, sim.Mount{Height: 0.6, Pitch: 15})
	camera.Noise.Speckle = 0
	frame := sim.NewRenderer(camera, 1).Render(sim.Room{Things: []sim.Thing{sim.Box(2, 1, 0.5, 0.5, 0.8)}}, depth.Pose{})
	summarizer, err := summarize.New(summarize.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	summary, err := summarizer.Frame(frame)
	if err != nil {
		t.Fatal(err)
	}
	return frame, summarizer.View(frame), summary
}

// boundsOf returns the least rectangle around the pixels of a colour in a part of a picture.
func boundsOf(picture *image.RGBA, part image.Rectangle, colour color.RGBA) (bounds image.Rectangle) {
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			if picture.RGBAAt(x, y) == colour {
				bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return bounds
}

func TestThePlanHasLeftOnTheLeft(t *testing.T) {
	picture := Draw(boxOnTheLeft(t, 424, 240))
	plan := image.Rect(picture.Rect.Max.X-planWidth, 0, picture.Rect.Max.X, panelHeight)
	colours := newPalette()
	robot, box := boundsOf(picture, plan, colours[summarize.ClassMasked]), boundsOf(picture, plan, colours[summarize.ClassObstacle])
	if robot.Empty() || box.Empty() || box.Max.X > robot.Min.X || box.Max.Y > robot.Min.Y {
		t.Errorf("the robot is at %v and the box at %v", robot, box)
	}
	for _, colour := range []color.RGBA{freeColour, blindInk, steerInk, gapColour} {
		if boundsOf(picture, plan, colour).Empty() {
			t.Errorf("nothing is drawn in %v", colour)
		}
	}
}

func TestClassesKeepTheirHue(t *testing.T) {
	frame, view, _ := boxOnTheLeft(t, 424, 240)
	picture := Classes(frame, view)
	for class, isRight := range map[summarize.Class]func(color.RGBA) bool{
		summarize.ClassFloor:    func(c color.RGBA) bool { return c.G > c.R },
		summarize.ClassObstacle: func(c color.RGBA) bool { return c.R > c.G },
		summarize.ClassUnknown:  func(c color.RGBA) bool { return c == color.RGBA{A: 0xff} },
	} {
		if i := slices.Index(view.Classes, class); i < 0 || !isRight(picture.RGBAAt(i%view.Width, i/view.Width)) {
			t.Errorf("class %d, first at pixel %d, has the wrong colour", class, i)
		}
	}
}

func TestAnyShapeOfFrameIsSaved(t *testing.T) {
	for _, size := range []image.Point{{16, 12}, {240, 424}, {1280, 100}} {
		path := filepath.Join(t.TempDir(), "new", "picture.png")
		if err := Save(path, Draw(boxOnTheLeft(t, size.X, size.Y))); err != nil {
			t.Fatal(err)
		}
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		config, err := png.DecodeConfig(file)
		file.Close()
		if err != nil || config.Width < narrowest+planWidth || config.Width > widest+planWidth {
			t.Errorf("%v: %d pixels wide, %v", size, config.Width, err)
		}
	}
}

func TestWrap(t *testing.T) {
	if got, want := wrap("café and a wall ahead", 10), []string{"café and a", "wall ahead"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
