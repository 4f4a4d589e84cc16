package cli

import (
	"context"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestServeScansAsFixDoes(t *testing.T) {
	s, file := startServer(t), writeFile(t, "basket.js", brokenBasket)
	for threshold, request := range map[string]map[string]any{
		"0.01":   {"source": brokenBasket},
		"0.0001": {"source": brokenBasket, "threshold": 0.0001},
	} {
		want := patchesOf(t, succeed(t, "fix", file, "--threshold", threshold, "--top", "100", "--json", "--device", "cpu"))
		got := patchesOf(t, s.ask("POST /v1/scan", asJSON(request)).want(t, http.StatusOK, `"line":13`).body)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("at %s the server finds %+v, and fix finds %+v", threshold, got, want)
		}
	}
	s.ask("POST /v1/scan", `{"source": ""}`).want(t, http.StatusOK, `{"patches":[]}`)
	s.ask("POST /v1/scan", `{}`).want(t, http.StatusBadRequest, `\"source\" is needed`)
	s.ask("POST /v1/scan", `{"source": "f()", "threshold": 2}`).want(t, http.StatusBadRequest, "must be 0 to 1")
	s.ask("POST /v1/scan", `{"source": "class A {}", "language": "java"}`).want(t, http.StatusUnprocessableEntity, "for JavaScript and TypeScript")
	s.ask("GET /v1/model", "").want(t, http.StatusOK, `"svelte","html"],"scans":true,"timeout_seconds":10}`)
}

func TestServeSaysWhenItsModelCannotScan(t *testing.T) {
	run := filepath.Join(t.TempDir(), "run")
	succeed(t, trainTiny(tinyData(t), run, "--steps", "1")...)
	s := startServer(t, "--model", run)
	s.ask("GET /v1/model", "").want(t, http.StatusOK, `"html"],"scans":false`)
	s.ask("POST /v1/scan", `{"source": "f()"}`).want(t, http.StatusUnprocessableEntity, "cannot_scan")
}

func TestServeNamesSyntaxErrorsAndOtherLanguages(t *testing.T) {
	s := startServer(t)
	for _, c := range []struct{ language, source, want string }{
		{"", "f(1);\n", `{}`},
		{"", "f(1);\nif (a {\n  g();\n}\n", `"line":2}`},
		{"", "let a;\r\nlet b;\r\nlet a;\r\n", `already been declared","line":3}`},
		{"", "const a: number = 1;\n", `"line":1,"parses_as":"typescript"`},
		{"typescript", "const a: Node = <b>{c}</b>;\n", `"parses_as":"tsx"`},
		{"", "public class A {\n  int f() { return 1; }\n}\n", `"parses_as":"java"`},
		{"", "def f(a):\n    return a if a else None\nimport os\n", "does not look like JavaScript"},
		{"", misspeltPages["Cart.vue"], `"parses_as":"vue"`},
		{"", misspeltPages["Cart.svelte"], `"parses_as":"svelte"`},
		{"", misspeltPages["cart.html"], `"parses_as":"html"`},
		{"vue", "f(1);\n", `block with code","parses_as":"javascript"`},
		{"html", "<p>\n<script>\nf(;\n</script>\n", `"line":3`},
	} {
		s.ask("POST /v1/check", asJSON(map[string]string{"source": c.source, "language": c.language})).want(t, http.StatusOK, c.want)
	}
}

func TestServeStopsAScanWhenItsRequestEnds(t *testing.T) {
	// The one worker would need many minutes for these lines, and the last request would time out.
	s := startServer(t, "--workers", "1", "--timeout", "1m")
	ctx, leave := context.WithCancel(t.Context())
	body := asJSON(map[string]any{"source": strings.Repeat("f(a, b);\n", 20_000), "threshold": 0})
	scan, err := http.NewRequestWithContext(ctx, "POST", s.url+"/v1/scan", strings.NewReader(body))
	must(t, err)
	go func() { replyOf(http.DefaultClient.Do(scan)) }()
	for strings.Contains(s.ask("GET /metrics", "").body, "\ntanto_device_batches_total 0\n") {
		time.Sleep(time.Millisecond)
	}
	leave()
	s.ask("POST /v1/fix", basketRequest).want(t, http.StatusOK, "subtotal")
}
