package cli

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
)

func TestServeRefusesPagesOfOtherSites(t *testing.T) {
	const site, other, trusted = "http://tanto.example:8000", "http://other.example", "https://editor.example"
	s := startServer(t, "--trusted-origin", trusted+"/")
	for _, headers := range [][]string{
		{"Origin", other}, {"Origin", "null"}, {"Sec-Fetch-Site", "cross-site"}, {"Origin", "http://127.0.0.1:1", "Sec-Fetch-Site", "same-site"},
		{"Origin", other, "X-Forwarded-Host", "tanto.example:8000"},
		{"Origin", other, "X-Forwarded-Host", "other.example", "Sec-Fetch-Site", "cross-site"},
	} {
		for _, path := range []string{"/v1/fix", "/v1/slice", "/v1/scan", "/v1/check", inferRoute, "/v2/repository/models/tanto/load"} {
			s.post(path, basketRequest, headers...).want(t, 403, "cross_origin")
		}
	}
	for _, headers := range [][]string{
		{}, {"Origin", s.url}, {"Origin", site, "Sec-Fetch-Site", "same-origin"}, {"Origin", trusted, "Sec-Fetch-Site", "cross-site"},
		{"Origin", site, "X-Forwarded-Host", "tanto.example:8000, inner.example"},
	} {
		s.post("/v1/check", basketRequest, headers...).want(t, 200, "{}")
	}
	refuse(t, 2, "--trusted-origin", "serve", "--trusted-origin", "editor.example")
}

func TestThePageWorksBehindAProxyThatReplacesTheHost(t *testing.T) {
	target, err := url.Parse(startServer(t, "--timeout", "1m").url)
	must(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Director: func(r *http.Request) {
		r.URL.Scheme, r.URL.Host, r.Host = target.Scheme, target.Host, target.Host
		r.Header.Del("Sec-Fetch-Site") // a browser sends it over plain HTTP only to its own machine
	}})
	t.Cleanup(proxy.Close)
	b := startBrowser(t)
	b.open(proxy.URL)
	b.wantText("body", "Apply")
}
