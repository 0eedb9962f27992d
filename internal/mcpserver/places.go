package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/ask"
)

type lookInput struct {
	Bearing *float64 `json:"bearing,omitempty" jsonschema:"instead, how far the robot could go along this bearing: degrees, positive to the left, 180 behind"`
	Detail  bool     `json:"detail,omitempty" jsonschema:"also give obstacles, gaps and the steer point as JSON, in metres and degrees with bearings positive to the left"`
}

func (t tools) look(ctx context.Context, input lookInput) (string, error) {
	if input.Bearing != nil {
		bearing, err := ask.NewClient(t.store).Bearing(ctx, *input.Bearing)
		return bearing.Answer, err
	}
	look, err := ask.NewClient(t.store).Look(ctx)
	if err != nil || !input.Detail {
		return look.Answer, err
	}
	summary, err := json.Marshal(look.Summary)
	return look.Answer + "\n" + string(summary), err
}

type wayInput struct {
	To depth.Waypoint `json:"to,omitempty" jsonschema:"a stop's id or name, or X,Y in metres; by default the next stop"`
}

func (t tools) way(ctx context.Context, input wayInput) (string, error) {
	way, err := ask.NewClient(t.store).Way(ctx, string(input.To))
	return way.Answer, err
}

type historyInput struct {
	About ask.Topic      `json:"about,omitempty" jsonschema:"only one of: changes (what has come, gone or moved since earlier laps), drops, blockages, events"`
	Near  depth.Waypoint `json:"near,omitempty" jsonschema:"only what is near a stop (its id or name), X,Y in metres, or here"`
	Since string         `json:"since,omitempty" jsonschema:"how far back, such as 30m, 24h or 7d; by default 1h, or 7d with near, drops or blockages"`
}

func (t tools) history(ctx context.Context, input historyInput) (string, error) {
	history, err := ask.NewClient(t.store).History(ctx, ask.Past{About: input.About, Near: string(input.Near), Since: input.Since})
	return history.Answer, err
}
