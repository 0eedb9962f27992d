package capture

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/depthwatch/depthwatch/depth/textfile"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

const (
	todoTool   = "TodoWrite"
	createTool = "TaskCreate"
	updateTool = "TaskUpdate"
	planTool   = "ExitPlanMode"
	askTool    = "AskUserQuestion"

	maxTasks = 200
	maxDone  = 20
	taskSize = 200 // characters
)

func isFollowed(tool string) bool {
	return tool == todoTool || tool == createTool || tool == updateTool || tool == planTool || tool == askTool
}

// Tool takes in a tool call that succeeded, from an event. Its input and output are JSON.
func (r *Recorder) Tool(id, tool, input, output string) {
	if isEdit(tool) {
		r.noteFile(input)
	}
	if !isFollowed(tool) || gjson.Get(output, "success").Type == gjson.False {
		return
	}
	id = callID(cmp.Or(id, input))
	if r.cursor.Unread == 0 { // otherwise it is replayed after the calls still unread
		r.cursor.CallsAhead = last(append(r.cursor.CallsAhead, id), maxAhead)
	}
	r.call(id, tool, input, r.now)
	r.result(id, false, gjson.Parse(output).Str, output, r.now)
}

// callID is what is stored of a call's id, which is random enough to be redacted as a secret.
func callID(id string) string { return digest("call", id) }

func (r *Recorder) call(id, tool, input string, at time.Time) {
	arguments := gjson.Parse(input)
	switch tool {
	case todoTool:
		var open []conversation.Task
		var done []string
		for _, todo := range arguments.Get("todos").Array() {
			text := condense(todo.Get("content").Str, taskSize)
			if status, isOpen := statusOf(todo.Get("status").Str); isOpen {
				open = append(open, conversation.Task{Text: text, Status: status})
			} else {
				done = append(done, text)
			}
		}
		replaceList(r.memory, conversation.TodoList, open, done, at)
	case createTool:
		known := func(task conversation.Task) bool { return task.Call == id }
		if !slices.ContainsFunc(r.memory.Tasks, known) && !slices.ContainsFunc(r.cursor.Done, known) {
			r.add(conversation.Task{Text: condense(arguments.Get("subject").Str, taskSize), Source: conversation.TaskList, Call: id, Time: at})
		}
	case updateTool:
		r.update(arguments.Get("taskId").String(), arguments.Get("status").Str, arguments.Get("subject").Str, at)
	case askTool:
		r.cursor.AskedBy = id
	case planTool:
		r.cursor.Proposed, r.cursor.ProposedBy = &conversation.Plan{Text: keep(arguments.Get("plan").Str)}, id
	}
}

// result takes in what only a call's result tells: a new task's id, the user's answers, and whether
// a plan was approved.
func (r *Recorder) result(call string, failed bool, text, data string, at time.Time) {
	if call == r.cursor.AskedBy {
		if r.cursor.AskedBy = ""; !failed {
			r.hearDialog(gjson.Parse(data), at)
		}
		return
	}
	if call == r.cursor.ProposedBy {
		_, quoted, _ := strings.Cut(text, "Approved Plan")
		_, quoted, _ = strings.Cut(quoted, "\n")
		plan := cmp.Or(gjson.Get(data, "plan").Str, quoted, r.cursor.Proposed.Text)
		if !failed && plan != "" {
			r.setPlan(conversation.Plan{Text: plan, Time: at, Approved: r.isMain})
		}
		r.cursor.Proposed, r.cursor.ProposedBy = nil, ""
		return
	}
	i := r.createdBy(call)
	if i < 0 {
		return
	}
	if failed {
		r.memory.Tasks = slices.Delete(r.memory.Tasks, i, i+1)
		return
	}
	_, number, _ := strings.Cut(text, "#")
	number, _, _ = strings.Cut(number, " ")
	task := &r.memory.Tasks[i]
	task.ID = strings.Clone(cmp.Or(gjson.Get(data, "task.id").String(), number, call))
	created := *task
	r.memory.Tasks = slices.DeleteFunc(r.memory.Tasks, func(other conversation.Task) bool {
		return other.ID == created.ID && other.Call != created.Call && other.Text == created.Text
	})
}

func awaitsID(task conversation.Task) bool { return task.Call != "" && task.ID == "" }

// createdBy returns the index of the task that waits for the result of a call, or -1.
func (r *Recorder) createdBy(call string) int {
	return slices.IndexFunc(r.memory.Tasks, func(task conversation.Task) bool { return task.Call == call && awaitsID(task) })
}

func (r *Recorder) add(task conversation.Task) {
	if task.Text == "" {
		return
	}
	r.memory.Tasks = slices.DeleteFunc(r.memory.Tasks, func(old conversation.Task) bool { return old.Resumed > 0 && SameWords(old.Text, task.Text) })
	r.memory.Tasks = last(append(r.memory.Tasks, task), maxTasks)
}

func (r *Recorder) update(id, newStatus, subject string, at time.Time) {
	if id == "" {
		return
	}
	status, isOpen := statusOf(newStatus)
	i := indexOfID(r.memory.Tasks, id)
	if done := indexOfID(r.cursor.Done, id); i < 0 && done >= 0 && isOpen && newStatus != "" {
		r.add(r.cursor.Done[done])
		r.cursor.Done, i = slices.Delete(r.cursor.Done, done, done+1), len(r.memory.Tasks)-1
	}
	if i < 0 {
		return
	}
	task := &r.memory.Tasks[i]
	task.Text, task.Time = cmp.Or(condense(subject, taskSize), task.Text), at
	if newStatus != "" {
		task.Status = status
	}
	if !isOpen {
		r.cursor.Done = last(append(r.cursor.Done, *task), maxDone)
		text := task.Text
		r.memory.Tasks = slices.DeleteFunc(slices.Delete(r.memory.Tasks, i, i+1), func(other conversation.Task) bool {
			return other.Source != conversation.TaskList && SameWords(other.Text, text)
		})
	}
}

// indexOfID finds the latest task with an id, as a host may use one again.
func indexOfID(tasks []conversation.Task, id string) int {
	for i, task := range slices.Backward(tasks) {
		if task.ID == id {
			return i
		}
	}
	return -1
}

func statusOf(hosts string) (status string, isOpen bool) {
	switch hosts {
	case "in_progress":
		return conversation.InProgress, true
	case "completed", "deleted", "cancelled":
		return "", false
	}
	return "", true
}

// replaceList puts a list that was written whole in place of its last form. What it ticks off also
// goes from the other lists that cannot tell, and what it repeats from an earlier conversation's.
func replaceList(memory *conversation.Memory, source conversation.TaskSource, open []conversation.Task, done []string, at time.Time) {
	memory.Tasks = slices.DeleteFunc(memory.Tasks, func(old conversation.Task) bool {
		ticked := slices.ContainsFunc(done, func(text string) bool { return SameWords(text, old.Text) })
		repeated := slices.ContainsFunc(open, func(task conversation.Task) bool { return SameWords(task.Text, old.Text) })
		return old.Source == source && (old.Resumed == 0 || source != conversation.Checklist) ||
			ticked && (old.Source == conversation.Checklist || old.Resumed > 0) || repeated && old.Resumed > 0
	})
	for _, task := range open[:min(len(open), maxTasks)] {
		if task.Source, task.Time = source, at; task.Text != "" {
			memory.Tasks = append(memory.Tasks, task)
		}
	}
}

func (r *Recorder) hearChecklist(text string, at time.Time) {
	newer := func(task conversation.Task) bool { return task.Source == conversation.Checklist && task.Time.After(at) }
	if hasChecklist(text) && !slices.ContainsFunc(r.memory.Tasks, newer) {
		if open, done := checklist(text); len(open)+len(done) > 0 {
			replaceList(r.memory, conversation.Checklist, open, done, at)
		}
	}
}

func hasChecklist(text string) bool {
	return strings.Contains(text, "[ ]") || strings.Contains(text, "[x]") || strings.Contains(text, "[X]")
}

// checklist returns the unticked and ticked lines of Markdown. The check lines of our own block,
// which a model likes to repeat, are no tasks.
func checklist(text string) (open []conversation.Task, done []string) {
	var ours []string
	for _, item := range compare.WithLive(nil, live.State{}).Items() {
		ours = append(ours, item.Label+":")
	}
	for line, fence := range Lines(text) {
		line = strings.TrimLeft(line, "-*+0123456789.) \t")
		if fence.Inside && fence.Language != "markdown" && fence.Language != "md" || len(line) < len("[ ] x") || line[0] != '[' || line[2] != ']' || line[3] == '(' {
			continue
		}
		task := condense(line[3:], taskSize)
		switch {
		case slices.ContainsFunc(ours, func(label string) bool { return strings.HasPrefix(strings.TrimLeft(task, "*"), label) }):
		case line[1] == ' ':
			open = append(open, conversation.Task{Text: task})
		case line[1] == 'x' || line[1] == 'X':
			done = append(done, task)
		}
	}
	return open, done
}

// StateFile brings the unticked lines of a project's SESSION_STATE.md into a memory.
func StateFile(memory *conversation.Memory, project string) error {
	if project == "" {
		return nil
	}
	path := filepath.Join(project, string(conversation.StateFile))
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		replaceList(memory, conversation.StateFile, nil, nil, time.Time{})
		return nil
	} else if err != nil {
		return err
	}
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	open, done := checklist(keep(string(text)))
	replaceList(memory, conversation.StateFile, open, done, info.ModTime().UTC())
	return nil
}
