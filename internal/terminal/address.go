package terminal

import (
	"io"
	"strings"
)

// Address returns a URL whose query holds a token as it may be written to w: whole on a terminal,
// and without the query where it would stay in a file or a log.
func Address(w io.Writer, url string) string {
	if Is(w) {
		return url
	}
	bare, _, _ := strings.Cut(url, "?")
	return bare + " (its token is shown only on a terminal, and is the state folder's file `token`)"
}
