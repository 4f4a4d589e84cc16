package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/request"
	"github.com/tanto-repair/tanto/engine"
)

// This file is the Open Inference Protocol, also known as KServe v2.

// The model answers to this name, and to that of its kind.
const modelName, modelVersion = "tanto", "1"

const outputName = "patches"

// mostSources bounds one inference request.
const mostSources = 64

func (s *Server) addInferenceProtocol() {
	answer := func(fields map[string]any) handler {
		return func(w http.ResponseWriter, _ *http.Request) error { return send(w, fields) }
	}
	s.route("GET /v2/health/live", answer(map[string]any{"live": true}))
	s.route("GET /v2/health/ready", answer(map[string]any{"ready": true}))
	s.route("GET /v2", s.guarded(answer(map[string]any{"name": "tanto", "version": s.Version, "extensions": []string{"binary_tensor_data"}})))
	for _, model := range []string{"/v2/models/{name}", "/v2/models/{name}/versions/{version}"} {
		s.route("GET "+model, s.guarded(s.named(s.describe)))
		s.route("GET "+model+"/ready", s.named(answer(map[string]any{"name": modelName, "ready": true})))
		s.route("POST "+model+"/infer", s.guarded(s.named(s.queued(s.infer))))
	}
	s.route("POST /v2/repository/models/{name}/load", s.guarded(s.named(func(w http.ResponseWriter, _ *http.Request) error {
		if err := s.Reload(); err != nil {
			return refuse(http.StatusConflict, "reload_failed", "the stored model cannot be loaded, and the old one goes on; the log has the cause")
		}
		return send(w, map[string]any{"name": modelName, "load": true})
	})))
}

func (s *Server) named(handle handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if name, version := r.PathValue("name"), r.PathValue("version"); name != modelName && name != s.models.name() || version != "" && version != modelVersion {
			return refuse(http.StatusNotFound, "not_found", fmt.Sprintf("the only model is %s, version %s", modelName, modelVersion))
		}
		return handle(w, r)
	}
}

func (s *Server) describe(w http.ResponseWriter, _ *http.Request) error {
	list := func(name, datatype string) tensor { return tensor{Name: name, Datatype: datatype, Shape: []int{-1}} }
	return send(w, map[string]any{
		"name": modelName, "versions": []string{modelVersion}, "platform": "tanto_" + s.models.name(),
		"inputs": []tensor{list("source", "BYTES"), list("line", "INT32")}, "outputs": []tensor{list(outputName, "BYTES")},
	})
}

type inferenceRequest struct {
	ID         string
	Parameters struct {
		Top          *int
		Language     string
		BinaryOutput bool `json:"binary_data_output"`
	}
	Inputs, Outputs []tensor
}

// fixes pairs the sources with the lines. raw holds the binary tensors, in the order of the inputs.
func (r inferenceRequest) fixes(raw []byte) (fixes []request.Fix, err error) {
	inputs := map[string][]any{}
	for _, input := range r.Inputs {
		if input.Name != "source" && input.Name != "line" {
			return nil, fmt.Errorf(`there is no input %q; the inputs are "source" and "line"`, input.Name)
		} else if inputs[input.Name], raw, err = input.values(raw); err != nil {
			return nil, fmt.Errorf("input %q: %w", input.Name, err)
		}
	}
	sources, lines := inputs["source"], inputs["line"]
	if len(raw) > 0 {
		return nil, fmt.Errorf("the last %d bytes of the body belong to no input's binary_data_size", len(raw))
	} else if len(sources) != len(lines) || len(sources) == 0 || len(sources) > mostSources {
		return nil, fmt.Errorf(`inputs "source" and "line" need equally many values, 1 to %d; they have %d and %d`, mostSources, len(sources), len(lines))
	}
	for i := range sources {
		source, isString := sources[i].(string)
		line, isInteger := asInteger(lines[i])
		if !isString {
			return nil, fmt.Errorf(`value %d of input "source" is not a string`, i)
		} else if !isInteger {
			return nil, fmt.Errorf(`value %d of input "line" is not a 32-bit integer`, i)
		}
		fix := request.Fix{Source: &source, Line: &line, Top: r.Parameters.Top, Language: r.Parameters.Language}
		if _, err := fix.Check(); err != nil {
			return nil, err
		}
		fixes = append(fixes, fix)
	}
	return fixes, nil
}

// wantsBinary reports whether the output is to be binary. The output's own parameter overrides the request's.
func (r inferenceRequest) wantsBinary() (bool, error) {
	binary := &r.Parameters.BinaryOutput
	for _, output := range r.Outputs {
		if output.Name != outputName {
			return false, fmt.Errorf("there is no output %q; the only one is %q", output.Name, outputName)
		}
		binary = cmp.Or(output.Parameters.Binary, binary)
	}
	return *binary, nil
}

func (s *Server) infer(header http.Header, body []byte) (job, error) {
	text, raw, err := splitBody(header, body)
	if err != nil {
		return job{}, err
	}
	var asked inferenceRequest
	if err := request.Decode(text, &asked); err != nil {
		if len(text) == len(body) && bytes.Contains(body, []byte(`"binary_data_size"`)) {
			err = fmt.Errorf("%w; binary tensors need the JSON's length in the header %s", err, jsonLengthHeader)
		}
		return job{}, err
	}
	fixes, err := asked.fixes(raw)
	if err != nil {
		return job{}, err
	}
	binary, err := asked.wantsBinary()
	cost := 0
	for _, fix := range fixes {
		cost += s.costOf(fix)
	}
	return job{cost, func(ctx context.Context, model *engine.Model) (any, error) {
		lists := make([]string, len(fixes))
		for i, fix := range fixes {
			answer, err := fix.Answer(ctx, model, s.Search)
			text, encodingErr := json.Marshal(answer.Patches)
			if err = errors.Join(err, encodingErr); err != nil {
				return nil, fmt.Errorf("source %d: %w", i, err)
			}
			lists[i] = string(text)
		}
		return inferenceAnswer(asked.ID, lists, binary)
	}}, err
}

func inferenceAnswer(id string, lists []string, binary bool) (any, error) {
	output := &tensor{Name: outputName, Datatype: "BYTES", Shape: []int{len(lists)}}
	answer := map[string]any{"model_name": modelName, "model_version": modelVersion, "id": id, "outputs": []*tensor{output}}
	if !binary {
		output.Data = lists
		return answer, nil
	}
	raw := encodeStrings(lists)
	output.Parameters.BinarySize = new(len(raw))
	return binaryAnswer(answer, raw)
}
