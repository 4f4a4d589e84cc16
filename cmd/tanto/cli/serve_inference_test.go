package cli

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

const inferRoute = "/v2/models/tanto/infer"

// post takes headers as names and values in turn.
func (s *served) post(path, body string, headers ...string) reply {
	request, _ := http.NewRequest("POST", s.url+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return replyOf(http.DefaultClient.Do(request))
}

func TestServeAnswersTritonsClient(t *testing.T) {
	s := startServer(t)
	got := python(t, "-c", `
import itertools, json, sys
import numpy as np
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

client = triton.InferenceServerClient(sys.argv[1], network_timeout=600)
print(client.is_server_ready(), client.is_model_ready("tanto"), client.get_server_metadata()["extensions"])
sources = [s.encode() for s in ("log('größe', a.length, a.lenght);", "const total = 1;\r\nf(totl);")]

def tensor(name, values, binary=True):
    return triton.InferInput(name, values.shape, np_to_triton_dtype(values.dtype)).set_data_from_numpy(values, binary)

def fixed(binary_source=True, binary_line=True, shape=(2,), dtype=np.int32, **options):
    inputs = [tensor("source", np.array(sources, object).reshape(shape), binary_source), tensor("line", np.array([1, 2], dtype).reshape(shape), binary_line)]
    result = client.infer("tanto", inputs, parameters={"top": 1}, **options)
    best = [json.loads(text)[0] for text in result.as_numpy("patches")]
    return [(s[:p["start"]] + p["text"].encode() + s[p["end"]:]).decode() for s, p in zip(sources, best)], "data" in result.get_output("patches")

want, _ = fixed()
print(ascii(want))
for source, line, output in itertools.product([True, False], repeat=3):
    assert fixed(source, line, outputs=[triton.InferRequestedOutput("patches", output)]) == (want, not output)
for algorithm in "gzip", "deflate":
    assert fixed(request_compression_algorithm=algorithm, response_compression_algorithm=algorithm) == (want, False)
for dtype in np.int64, np.uint8:
    assert fixed(shape=(2, 1), dtype=dtype, model_version="1", request_id="a", priority=1, timeout=10**9) == (want, False)
sources[0] = sources[0].decode().encode("latin-1")
print(json.loads(client.infer("tanto", [tensor("line", np.array([1])), tensor("source", np.array(sources[:1], object))]).as_numpy("patches")[0])[0]["start"])
try:
    fixed(dtype=np.float32)
except InferenceServerException as error:
    print(error)`, strings.TrimPrefix(s.url, "http://"))
	const want = `True True ['binary_tensor_data']
["log('gr\xf6\xdfe', a.length, a.length);", 'const total = 1;\r\nf(total);']
25
[400] input "line": its datatype is "FP32"; binary data must be BYTES or integers
`
	if got != want {
		t.Errorf("the client prints\n%s", got)
	}
}

func TestServeReadsTensorsOrNamesTheirFault(t *testing.T) {
	s := startServer(t)
	inputs := func(source, line string) string {
		return fmt.Sprintf(`{"inputs": [{"name": "source", "datatype": "BYTES", %s}, {"name": "line", "datatype": "INT32", %s}]}`, source, line)
	}
	flat := s.post(inferRoute, inputs(`"data": ["f(1);", "g(2);"]`, `"data": [1, 1]`)).want(t, 200, "score")
	s.post(inferRoute, inputs(`"shape": [2, 1], "data": [["f(1);"], ["g(2);"]]`, `"shape": [1, 1, 2], "data": [[[1, 1.0]]]`)).want(t, 200, flat.body)

	binary := func(count, size int) string {
		return fmt.Sprintf(`"shape": [%d], "parameters": {"binary_data_size": %d}`, count, size)
	}
	const source, line = "\x04\x00\x00\x00f(1)", "\x01\x00\x00\x00"
	sound := inputs(binary(1, 8), binary(1, 4))
	for _, c := range [][3]string{
		{sound, source + line[:3], "3 bytes are left"},
		{sound, source + line + "x", "last 1 bytes"},
		{sound, "\xff\xff\xff\xfff(1)" + line, "ends inside string 0"},
		{inputs(binary(1, 8), binary(1, -4)), source + line, "binary_data_size is -4"},
		{inputs(binary(1, 8), binary(1, 3)), source + line[:3], "no multiple of 4"},
		{inputs(binary(2, 8), binary(1, 4)), source + line, "shape is [2]"},
		{inputs(`"data": [1]`, `"data": [1]`), "", "is not a string"},
		{inputs(`"data": ["f()"]`, `"data": [1.5]`), "", "is not a 32-bit integer"},
		{inputs(`"data": ["f()"]`, `"shape": [1]`), "", "has neither"},
		{`{"outputs": [{"name": "fixes"}], ` + sound[1:], source + line, "there is no output"},
	} {
		s.post(inferRoute, c[0]+c[1], "Inference-Header-Content-Length", strconv.Itoa(len(c[0]))).want(t, 400, c[2])
	}
	for _, length := range []string{"", "0", "-1", "9999", "many"} {
		s.post(inferRoute, sound+source+line, "Inference-Header-Content-Length", length).want(t, 400, "Inference-Header-Content-Length")
	}
	s.post(inferRoute, sound+source+line, "Inference-Header-Content-Length", strconv.Itoa(len(sound))).want(t, 200, `"data":["[{`)
}

func TestServeDecompressesBodiesWithinTheLimit(t *testing.T) {
	s := startServer(t, "--max-body", "2000")
	want := s.post("/v1/fix", basketRequest).want(t, 200, "subtotal")
	for encoding, newWriter := range map[string]func(io.Writer) io.WriteCloser{
		"GZIP":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
	} {
		compressed := func(text string) string {
			var packed bytes.Buffer
			w := newWriter(&packed)
			fmt.Fprint(w, text)
			must(t, w.Close())
			return packed.String()
		}
		send := func(body string) reply { return s.post("/v1/fix", body, "Content-Encoding", encoding) }
		body := compressed(basketRequest)
		send(body).want(t, 200, want.body)
		send(compressed(basketRequest+strings.Repeat(" ", 2000))).want(t, 413, "body_too_large")
		for _, damaged := range []string{"", body[:len(body)-1], basketRequest} {
			send(damaged).want(t, 400, "cannot be read as "+strings.ToLower(encoding))
		}
	}
	s.post("/v1/fix", basketRequest, "Content-Encoding", "br").want(t, 415, "use gzip, deflate")
}
