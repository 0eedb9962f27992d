//go:build linux

package hosttest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// A reply is what the mock model answers to one request.
type reply struct {
	text        string
	tool, input string // a tool to call, and its arguments in JSON
	tokens      int    // the size of the context that it reports
	before      func() // runs while the host waits for this reply
	refusal     string // an API error, in place of all else
}

// A request is what a host sent to the model.
type request struct{ gjson.Result }

// text returns everything in the request that the model reads, but for the tools' descriptions.
func (r request) text() string { return flatten(r.Get("system")) + flatten(r.Get("messages")) }

// toolResult returns the text of the last tool result.
func (r request) toolResult() string {
	var last gjson.Result
	for _, message := range r.Get("messages").Array() {
		for _, block := range message.Get(`content.#(type=="tool_result")#`).Array() {
			last = block
		}
	}
	return flatten(last.Get("content"))
}

// flatten returns the strings in a JSON value, a line each.
func flatten(value gjson.Result) string {
	if value.Type != gjson.JSON {
		return value.Str + "\n"
	}
	var text strings.Builder
	for _, child := range value.ForEach {
		text.WriteString(flatten(child))
	}
	return text.String()
}

// mockAPI is a Messages API that answers from a script. Its summaries are deliberately empty of
// facts, so whatever the model is told after a compaction came from depthwatch.
type mockAPI struct {
	url          string
	wantsSummary func(request) bool

	mu        sync.Mutex
	script    []reply
	requests  []request // those that the script answered
	summaries []request
	summary   string // more for each summary to say
}

func newMockAPI(t *testing.T, wantsSummary func(request) bool) *mockAPI {
	api := &mockAPI{wantsSummary: wantsSummary}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	api.url = server.URL
	return api
}

// during plays a script while a turn runs, and returns the requests of that turn.
func (m *mockAPI) during(turn func(), script ...reply) []request {
	m.mu.Lock()
	m.script, m.requests = script, nil
	m.mu.Unlock()
	turn()
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

func (m *mockAPI) summariseWith(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.summary = text
}

func (m *mockAPI) summaryRequests() []request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.summaries
}

func (m *mockAPI) answer(r request) reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.wantsSummary(r) {
		m.summaries = append(m.summaries, r)
		return reply{text: "<summary>Some talk took place." + m.summary + "</summary>"}
	}
	if len(r.Get("tools").Array()) == 0 {
		return reply{text: "A title"} // the host's own errand
	}
	m.requests = append(m.requests, r)
	if len(m.script) == 0 {
		return reply{text: "Standing by."}
	}
	next := m.script[0]
	m.script = m.script[1:]
	if next.before != nil {
		next.before()
	}
	return next
}

func (m *mockAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short body is no JSON, and the test then fails on what it lacks
	switch r.URL.Path {
	case "/v1/messages":
		sent := request{gjson.ParseBytes(body)}
		if sent.Get("stream").Bool() {
			m.answer(sent).send(w, sent.Get("model").Str)
		} else {
			m.answer(sent).sendWhole(w)
		}
	case "/v1/messages/count_tokens":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"input_tokens":%d}`, len(body)/3)
	default:
		http.NotFound(w, r)
	}
}

// sendWhole writes a reply as one message.
func (r reply) sendWhole(w http.ResponseWriter) {
	content := fmt.Sprintf(`{"type":"text","text":%q}`, r.text)
	if r.tool != "" {
		content = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":%s}`, rand.Text(), r.tool, cmp.Or(r.input, "{}"))
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"type":"message","role":"assistant","content":[%s],"usage":{"input_tokens":1000,"output_tokens":20}}`, content)
}

// send writes a reply as server-sent events. Go's quoting is JSON's for printable text.
func (r reply) send(w http.ResponseWriter, model string) {
	if r.refusal != "" {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"type":"error","error":{"type":"invalid_request_error","message":%q}}`, r.refusal)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	event := func(name, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", name, fields) }
	blocks := 0
	block := func(start, delta string) {
		index := `,"index":` + strconv.Itoa(blocks)
		event("content_block_start", index+`,"content_block":`+start)
		event("content_block_delta", index+`,"delta":`+delta)
		event("content_block_stop", index)
		blocks++
	}

	event("message_start", fmt.Sprintf(
		`,"message":{"id":"msg_%s","type":"message","role":"assistant","model":%q,"content":[],"usage":{"input_tokens":%d,"output_tokens":1}}`,
		rand.Text(), model, cmp.Or(r.tokens, 1000)))
	stop := "end_turn"
	if r.text != "" {
		block(`{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%q}`, r.text))
	}
	if r.tool != "" {
		stop = "tool_use"
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, rand.Text(), r.tool),
			fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, cmp.Or(r.input, "{}")))
	}
	event("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":{"output_tokens":20}`, stop))
	event("message_stop", "")
}
