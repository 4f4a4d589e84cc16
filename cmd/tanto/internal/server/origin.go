package server

import (
	"fmt"
	"net/http"
	"strings"
)

// checkOrigin refuses what a page of another site makes a browser send.
//
// Over plain HTTP, a browser gives only an Origin, to be compared with the Host, and a proxy may have replaced
// the Host. So X-Forwarded-Host counts too. Another site cannot set it: that needs a CORS preflight, which always fails here.
func (s *Server) checkOrigin(r *http.Request) error {
	forwarded := *r
	first, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Host"), ",")
	forwarded.Host = strings.TrimSpace(first)
	if s.Origins.Check(r) == nil || forwarded.Host != "" && s.Origins.Check(&forwarded) == nil {
		return nil
	}
	return refuse(http.StatusForbidden, "cross_origin",
		fmt.Sprintf("the request comes from a page of another origin, %q; if that is yours, start the server with --trusted-origin", r.Header.Get("Origin")))
}
