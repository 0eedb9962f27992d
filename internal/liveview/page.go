// Package liveview is the page that shows a person what the robot sees and what its agent is told:
// the embedded files, and the answers that the page asks for, worded here so that it only has to
// lay them out.
package liveview

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed index.html locked.html assets
var files embed.FS

// policy lets the page load from its own sidecar alone, and makes the browser refuse to parse any
// string as markup or script.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// ServePage writes the page.
func ServePage(w http.ResponseWriter) { serve(w, http.StatusOK, "index.html") }

// ServeLocked writes the page that asks for the token.
func ServeLocked(w http.ResponseWriter) { serve(w, http.StatusUnauthorized, "locked.html") }

func serve(w http.ResponseWriter, status int, name string) {
	page, _ := files.ReadFile(name) // it is embedded
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Referrer-Policy", "no-referrer") // the page's address holds the token
	w.WriteHeader(status)
	_, _ = w.Write(page) // the browser has gone
}

// ServeAsset writes one of the page's scripts, styles and icons, and reports whether it exists.
// They are the same in every sidecar, and hold nothing of the robot.
func ServeAsset(w http.ResponseWriter, r *http.Request, name string) bool {
	name = "assets/" + name
	if _, err := fs.Stat(files, name); err != nil {
		return false
	}
	http.ServeFileFS(w, r, files, name)
	return true
}
