package mcpserver

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainTimeout is longer than any tool waits for the sidecar or Redis.
const drainTimeout = 30 * time.Second

// draining is a transport that answers the calls it has read before it lets its input end. The SDK
// would abandon them, and with them a note that was sent just before the client closed the pipe.
type draining struct {
	mcp.Transport
	mcp.Connection

	ids        sync.Map // of the calls that are unanswered
	unanswered sync.WaitGroup
}

func (d *draining) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	d.Connection, err = d.Transport.Connect(ctx)
	return d, err
}

func (d *draining) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := d.Connection.Read(ctx)
	if err != nil {
		ctx, stop := context.WithTimeout(ctx, drainTimeout)
		go func() { d.unanswered.Wait(); stop() }()
		<-ctx.Done()
		return nil, err
	}
	// A subscription is a call that lasts as long as the connection.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && !strings.HasPrefix(request.Method, "subscriptions/") {
		if _, repeated := d.ids.LoadOrStore(request.ID, nil); !repeated {
			d.unanswered.Add(1)
		}
	}
	return message, nil
}

func (d *draining) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		if _, awaited := d.ids.LoadAndDelete(response.ID); awaited {
			defer d.unanswered.Done()
		}
	}
	return d.Connection.Write(ctx, message)
}
