package doctor

import (
	"context"
	"net"

	"github.com/depthwatch/depthwatch/internal/terminal"
	"github.com/depthwatch/depthwatch/snapshot/client"
)

func (e *exam) checkSidecar(ctx context.Context) {
	const check = "sidecar"
	if addresses, err := client.New(e.store).Addresses(ctx); err == nil {
		e.sidecar = &addresses
		e.ok(check, "running on %s; live view at %s", addresses.Source, terminal.Address(e.Out, addresses.LiveView))
		return
	}
	live := client.New(e.store).Live(ctx)
	if live.Condition.SidecarUp() {
		e.ok(check, "running elsewhere, and heard through Redis")
		return
	}
	e.note(check, live.Trouble(), "start it with `depthwatch run SOURCE`; until then hooks say that the camera cannot be checked")
	settings := e.spec.Settings
	e.checkPort("--http", settings.HTTP.Listen)
	if settings.NATS.URL == "" {
		e.checkPort("--nats-listen", settings.NATS.Listen)
	}
}

func (e *exam) checkPort(flag, address string) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		e.problem("sidecar", "it could not start: "+err.Error(), "stop what listens there, or give another address with "+flag)
		return
	}
	listener.Close()
}
