package capture

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxFiles = 6
	pathSize = 200 // characters
)

func isEdit(tool string) bool {
	return tool == "Edit" || tool == "Write" || tool == "MultiEdit" || tool == "NotebookEdit"
}

// noteFile puts the file that an editing tool's input names last among the files worked on.
func (r *Recorder) noteFile(input string) {
	path := cmp.Or(gjson.Get(input, "file_path").Str, gjson.Get(input, "notebook_path").Str)
	path = condense(strings.TrimPrefix(path, r.project+string(filepath.Separator)), pathSize)
	if path != "" {
		others := slices.DeleteFunc(slices.Clone(r.memory.Files), func(known string) bool { return known == path })
		r.memory.Files = last(append(others, path), maxFiles)
	}
}
