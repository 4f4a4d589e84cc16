package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tanto-repair/tanto/engine"
)

type served struct {
	process    *exec.Cmd
	log        *bufio.Scanner
	url, token string
}

func startServer(t *testing.T, flags ...string) *served {
	s := &served{process: subprocess(append([]string{"serve", "--addr", "127.0.0.1:0", "--device", "cpu"}, flags...)...)}
	messages, err := s.process.StderrPipe()
	must(t, err)
	must(t, s.process.Start())
	t.Cleanup(func() { _, _ = s.process.Process.Kill(), s.process.Wait() })
	s.log = bufio.NewScanner(messages)
	s.url = s.await(t, "Listening on ")
	return s
}

// await returns the rest of the log's next line, which must have the prefix.
func (s *served) await(t *testing.T, prefix string) string {
	t.Helper()
	s.log.Scan()
	rest, has := strings.CutPrefix(s.log.Text(), prefix)
	if !has {
		t.Fatalf("the server said %q, want %q", s.log.Text(), prefix)
	}
	return rest
}

type reply struct {
	status int
	body   string
}

func replyOf(response *http.Response, err error) reply {
	if err != nil {
		return reply{0, err.Error()}
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return reply{response.StatusCode, string(body)}
}

func (s *served) ask(route, body string) reply {
	method, path, _ := strings.Cut(route, " ")
	request, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	if request.Close = true; s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	return replyOf(http.DefaultClient.Do(request))
}

// begin returns once the server waits for a fix's body. Its result sends the body, or nothing.
func (s *served) begin(t *testing.T, body string) (finish func(send bool) reply) {
	connection, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	must(t, err)
	t.Cleanup(func() { connection.Close() })
	fmt.Fprintf(connection, "POST /v1/fix HTTP/1.1\r\nHost: test\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(body))
	responses := bufio.NewReader(connection)
	if got := replyOf(http.ReadResponse(responses, nil)); got.status != http.StatusContinue {
		t.Fatalf("the request began with %v", got)
	}
	return func(send bool) reply {
		if send {
			fmt.Fprint(connection, body)
		}
		return replyOf(http.ReadResponse(responses, nil))
	}
}

func (r reply) want(t *testing.T, status int, part string) reply {
	t.Helper()
	if r.status != status || !strings.Contains(r.body, part) || status != http.StatusOK && !json.Valid([]byte(r.body)) {
		t.Errorf("got %v, want status %d and %s", r, status, part)
	}
	return r
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

var basketRequest = asJSON(map[string]any{"source": brokenBasket, "line": 13, "top": 3})

func TestServeAnswersAsFixDoes(t *testing.T) {
	s, file := startServer(t), writeFile(t, "basket.js", brokenBasket)
	want := patchesOf(t, succeed(t, "fix", file, "--line", "13", "--top", "3", "--json", "--device", "cpu"))
	if got := patchesOf(t, s.ask("POST /v1/fix", basketRequest).body); !slices.Equal(got, want) || len(got) != 3 {
		t.Errorf("the server gives %v, and fix %v", got, want)
	}

	inference := asJSON(map[string]any{"id": "mine", "parameters": map[string]int{"top": 3}, "inputs": []map[string]any{
		{"name": "line", "datatype": "INT32", "shape": []int{2}, "data": []int{1, 13}},
		{"name": "source", "datatype": "BYTES", "shape": []int{2}, "data": []string{"f(1);", brokenBasket}},
	}})
	answer := s.ask("POST /v2/models/tanto/versions/1/infer", inference).want(t, 200, `"id":"mine"`).want(t, 200, `"datatype":"BYTES","shape":[2]`)
	second := decodeLines[struct{ Outputs []struct{ Data []string } }](t, answer.body)[0].Outputs[0].Data[1]
	if got := decodeLines[[]engine.Patch](t, second)[0]; !slices.Equal(got, want) {
		t.Errorf("inference gives %v, and fix %v", got, want)
	}
	for route, part := range map[string]string{
		"/v2": `"extensions"`, "/v2/health/live": "true", "/v2/health/ready": "true", "/v2/models/tanto/ready": "true",
		"/v2/models/tanto": `"inputs":[{"name":"source","datatype":"BYTES","shape":[-1]}`,
		"/metrics":         `tanto_requests_total{code="200",route="/v1/fix"} 1`,
	} {
		s.ask("GET "+route, "").want(t, 200, part)
	}
}

func TestServeNamesTheCauseOfEachRefusal(t *testing.T) {
	s := startServer(t, "--max-body", "2000", "--workers", "1", "--queue", "1")
	for body, want := range map[string]reply{
		"f(":                                     {400, "broken JSON"},
		`{"path": "main.go", "line": 1}`:         {400, "both needed"},
		"{\"source\": \"'\xe9'\", \"line\": 1}":  {400, "not UTF-8"},
		`{"source": "f()", "line": 1, "top": 0}`: {400, "1 to 100"},
		`{"source": "f()", "line": 9}`:           {422, "out of range"},
		`{"source": "\u0000", "line": 1}`:        {422, "binary"},
		strings.Repeat(" ", 2001):                {413, `"cause":"body_too_large"`},
	} {
		s.ask("POST /v1/fix", body).want(t, want.status, want.body)
	}
	unsized := io.MultiReader(strings.NewReader(strings.Repeat(" ", 2001)))
	replyOf(http.Post(s.url+"/v1/fix", "", unsized)).want(t, 413, "body_too_large")
	s.ask("GET /v1/fix", "").want(t, 405, "POST")
	s.ask("GET /main.go", "").want(t, 404, "not_found")
	s.ask("POST /v2/models/other/infer", "{}").want(t, 404, "only model")
	s.ask("POST /v2/models/tanto/infer", `{"inputs": [{"name": "line", "data": [1]}]}`).want(t, 400, "equally many")

	first, second := s.begin(t, basketRequest), s.begin(t, basketRequest)
	s.ask("POST /v1/fix", basketRequest).want(t, 200, "subtotal") // bodies that have stalled take no place in the queue
	first(true).want(t, 200, "subtotal")
	second(true).want(t, 200, "subtotal")

	// A hundred patches of a long file take many seconds.
	hasty := startServer(t, "--timeout", "500ms")
	hasty.begin(t, basketRequest)(false).want(t, 408, `"cause":"body_too_slow"`)
	long := asJSON(map[string]any{"source": brokenBasket + strings.Repeat("f(a, b);\n", 50_000), "line": 13, "top": 100})
	hasty.ask("POST /v1/fix", long).want(t, 503, `"cause":"timeout"`)

	full := startServer(t, "--workers", "1", "--queue", "0", "--timeout", "5m")
	go full.ask("POST /v1/fix", long)
	for !strings.Contains(full.ask("GET /metrics", "").body, "tanto_requests_held 1") {
		time.Sleep(time.Millisecond)
	}
	full.ask("POST /v1/fix", basketRequest).want(t, 429, `"cause":"queue_full"`)
	full.ask("GET /v2/health/ready", "").want(t, 200, "")
}

func TestServeCanRequireAToken(t *testing.T) {
	s := startServer(t, "--token-file", writeFile(t, "token.txt", "\uFEFFs3cret\r\n"))
	for _, s.token = range []string{"", "s3cre", "s3crets"} {
		for _, route := range []string{"POST /v1/fix", "POST /v1/slice", "POST /v2/models/tanto/infer", "POST /v2/repository/models/tanto/load", "GET /v2/models/tanto", "GET /v2", "GET /metrics"} {
			s.ask(route, basketRequest).want(t, 401, "unauthorized")
		}
		s.ask("GET /v2/health/ready", "").want(t, 200, "")
	}
	s.token = "s3cret"
	s.ask("POST /v1/fix", basketRequest).want(t, 200, "subtotal")
	refuse(t, 1, "one word", "serve", "--addr", "127.0.0.1:0", "--token-file", writeFile(t, "empty", "\n"))
	if address := newServeCommand().Flag("addr").DefValue; !strings.HasPrefix(address, "127.0.0.1:") {
		t.Errorf("the default address is %s", address)
	}
}

func TestServeReloadsWithoutDroppingARequest(t *testing.T) {
	model, katana := filepath.Join(t.TempDir(), "model.safetensors"), tinyModel(t)
	succeed(t, "export", "builtin", "-o", model)
	s := startServer(t, "--model", model)
	var (
		clients sync.WaitGroup
		done    atomic.Bool
	)
	for range 4 {
		clients.Go(func() {
			for !done.Load() {
				s.ask("POST /v1/fix", basketRequest).want(t, 200, `"score"`)
			}
		})
	}
	defer clients.Wait()
	defer done.Store(true)
	before := s.ask("POST /v1/fix", basketRequest)

	must(t, os.WriteFile(model, []byte("half a file"), 0o644))
	s.ask("POST /v2/repository/models/tanto/load", "").want(t, 409, "reload_failed")
	s.await(t, "Kept the old model")
	s.ask("POST /v1/fix", basketRequest).want(t, 200, before.body)

	succeed(t, "export", katana, "-o", model, "--overwrite")
	for range 3 {
		must(t, s.process.Process.Signal(syscall.SIGHUP))
		s.await(t, "Reloaded")
	}
	s.ask("GET /v2/models/katana", "").want(t, 200, "tanto_katana")
	if s.ask("POST /v1/fix", basketRequest) == before {
		t.Error("the old model still answers")
	}
}

func TestServeDrainsOnSIGTERM(t *testing.T) {
	s := startServer(t, "--timeout", "5m")
	finish := s.begin(t, basketRequest)
	must(t, s.process.Process.Signal(syscall.SIGTERM))
	for s.ask("GET /v2/health/ready", "").status == 200 {
		time.Sleep(time.Millisecond)
	}
	finish(true).want(t, 200, "subtotal")
	must(t, s.process.Wait())
}
