package api

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/internal/liveview"
)

// requireToken admits a request that bears the token. A browser cannot be made to send the header
// for a page, so the live view's own address, and no other, may hold the token instead.
func (s *Server) requireToken(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		inHeader := strings.EqualFold(scheme, "Bearer") && s.isToken(token)
		inAddress := r.URL.Path == "/" && s.isToken(r.URL.Query().Get("token"))
		if !inHeader && !inAddress {
			w.Header().Set("WWW-Authenticate", "Bearer")
			if r.URL.Path == "/" && strings.Contains(r.Header.Get("Accept"), "text/html") {
				liveview.ServeLocked(w)
				return nil
			}
			return refusal{http.StatusUnauthorized, errors.New("send `Authorization: Bearer TOKEN`, with the state folder's file `token`; a browser opens /?token=TOKEN")}
		}
		s.admit(r)
		return next(w, r)
	}
}

func (s *Server) isToken(offered string) bool {
	return subtle.ConstantTimeCompare([]byte(strings.TrimSpace(offered)), []byte(s.Token)) == 1
}

// requireOwnHost refuses a request made to a borrowed name. A web page can point a name of its own
// at this machine and so pass for the same origin, but it cannot do that with an IP address.
func (s *Server) requireOwnHost(next http.Handler) handler {
	names := append([]string{"localhost", hostOf(s.Settings.HTTP.Listen)}, s.Settings.HTTP.Hosts...)
	return func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		host := hostOf(r.Host)
		_, notAnAddress := netip.ParseAddr(host)
		if notAnAddress != nil && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, host) }) {
			return refusal{http.StatusForbidden, errors.New("this host name is not the sidecar's: use its IP address, or add the name to the setting http.hosts")}
		}
		next.ServeHTTP(w, r)
		return nil
	}
}

func hostOf(hostPort string) string {
	return (&url.URL{Host: hostPort}).Hostname()
}
