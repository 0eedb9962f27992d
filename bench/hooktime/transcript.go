package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

const plan = "## Plan: east wing tour\n\n```yaml\nstops: [lobby, fossil hall]\n```\n\nOption 1: the ramp.\nOption 2: the lift.\n\n" +
	"I suggest the ramp. Shall I go with it?"

// The parts of a row of Claude Code's.
const (
	id    = `"4bda9737-b94a-4261-82f5-fb4d55d04c16"`
	head  = `{"parentUuid":` + id + `,"isSidechain":false,`
	tail  = `,"uuid":` + id + `,"timestamp":"2026-01-02T06:45:53.974Z","userType":"external","cwd":"/home/robot/tour","sessionId":` + id + "}\n"
	usage = `"usage":{"input_tokens":1200,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":40,"service_tier":"standard"}`
)

// writeChat writes at least size bytes of nothing but prompts and replies, of random words, with a few standing rules.
func writeChat(path string, size int) error {
	words := strings.Fields(`take the group to a stop and tell them about it we can see what is in this hall then wait by door left right
		whale fossil case ramp lift visitors are late how far do not keep slow down near only yes ok now next show me battery you may use`)
	random := rand.New(rand.NewPCG(1, 2))
	sentences := func(n int) string {
		var text strings.Builder
		for range n {
			for range 6 + random.IntN(10) {
				text.WriteString(" " + words[random.IntN(len(words))])
			}
			text.WriteByte('.')
		}
		return text.String()[1:]
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file) // and not all in memory, which would count as each hook's
	for turn, written := 0, 0; written < size; turn++ {
		prompt := sentences(2)
		if turn%8000 == 0 {
			prompt = fmt.Sprintf("Never enter store %d.", turn)
		}
		n, _ := fmt.Fprintf(out, head+`"type":"user","message":{"role":"user","content":%q}`+tail+ // Flush tells
			head+`"message":{"role":"assistant","content":[{"type":"text","text":%q}]},"type":"assistant"`+tail,
			prompt, sentences(12)+"\n\nShall I carry on?")
		written += n
	}
	return errors.Join(out.Flush(), file.Close())
}

// writeTranscript writes at least size bytes of turns with the rows, field order and proportions of
// Claude Code's: a prompt, replies, tool calls with their results, and bookkeeping.
func writeTranscript(path string, size int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	prose := strings.Repeat("The group is looking at the whale, and the way ahead is free. ", 8)
	out, written := bufio.NewWriter(file), 0
	row := func(format string, args ...any) {
		n, _ := fmt.Fprintf(out, format, args...) // Flush tells
		written += n
	}
	user := func(content string) {
		row(head+`"promptId":`+id+`,"type":"user","message":{"role":"user","content":%s}`+tail, content)
		row(`{"type":"api-request-blob","sessionId":`+id+`,"message":{"role":"user","content":%s}}`+"\n", content)
		row(`{"type":"api-request","sessionId":`+id+`,"params":{"shape":%q}}`+"\n", prose+prose)
	}
	assistant := func(block string) {
		row(head+`"message":{"id":"msg_1","type":"message","role":"assistant","content":[%s],`+usage+`},"type":"assistant"`+tail, block)
	}
	user(`"Plan the tour. Never enter the loading dock."`)
	assistant(fmt.Sprintf(`{"type":"text","text":%q}`, plan))
	for turn := 0; written < size; turn++ {
		user(fmt.Sprintf(`"Take the group to stop %d and tell them about it."`, turn))
		for call := range 3 {
			assistant(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":"mcp__robot__move","input":{"waypoint":%d}}`, turn, call, call))
			user(fmt.Sprintf(`[{"tool_use_id":"toolu_%d_%d","type":"tool_result","content":%q}]`, turn, call, prose))
			row(head+`"attachment":{"type":"hook_success","content":%q},"type":"attachment"`+tail, prose)
		}
		assistant(fmt.Sprintf(`{"type":"text","text":%q}`, prose))
	}
	return errors.Join(out.Flush(), file.Close())
}
