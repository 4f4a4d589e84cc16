package server

import (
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

// mostSources bounds one inference request.
const mostSources = 64

type tensor struct {
	Name     string `json:"name"`
	Datatype string `json:"datatype"`
	Shape    []int  `json:"shape"`
	Data     any    `json:"data,omitempty"`
}

func (s *Server) addInferenceProtocol() {
	answer := func(fields map[string]any) handler {
		return func(w http.ResponseWriter, _ *http.Request) error { return send(w, fields) }
	}
	s.route("GET /v2/health/live", answer(map[string]any{"live": true}))
	s.route("GET /v2/health/ready", answer(map[string]any{"ready": true}))
	s.route("GET /v2", s.guarded(answer(map[string]any{"name": "tanto", "version": s.Version, "extensions": []string{}})))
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
		"inputs": []tensor{list("source", "BYTES"), list("line", "INT32")}, "outputs": []tensor{list("patches", "BYTES")},
	})
}

type inferenceRequest struct {
	ID         string
	Parameters request.Fix // for its top and language
	Inputs     []struct {
		Name string
		Data json.RawMessage
	}
}

func (r inferenceRequest) fixes() (fixes []request.Fix, err error) {
	var (
		sources []*string
		lines   []*int
	)
	for _, input := range r.Inputs {
		into, known := map[string]any{"source": &sources, "line": &lines}[input.Name]
		if !known {
			return nil, fmt.Errorf("there is no input %q", input.Name)
		} else if err := json.Unmarshal(input.Data, into); err != nil {
			return nil, fmt.Errorf("the data of input %q must be a flat list of its type: %w", input.Name, err)
		}
	}
	if len(sources) != len(lines) || len(sources) == 0 || len(sources) > mostSources {
		return nil, fmt.Errorf(`inputs "source" and "line" need equally many values, 1 to %d; they have %d and %d`, mostSources, len(sources), len(lines))
	}
	for i := range sources {
		fix := r.Parameters
		fix.Source, fix.Line = sources[i], lines[i]
		if _, err := fix.Check(); err != nil {
			return nil, err
		}
		fixes = append(fixes, fix)
	}
	return fixes, nil
}

func (s *Server) infer(body []byte) (work, error) {
	var asked inferenceRequest
	if err := request.Decode(body, &asked); err != nil {
		return nil, err
	}
	fixes, err := asked.fixes()
	return func(ctx context.Context, model *engine.Model) (any, error) {
		answers := make([]string, len(fixes))
		for i, fix := range fixes {
			answer, err := fix.Answer(ctx, model, s.Search)
			text, encodingErr := json.Marshal(answer.Patches)
			if err = errors.Join(err, encodingErr); err != nil {
				return nil, fmt.Errorf("source %d: %w", i, err)
			}
			answers[i] = string(text)
		}
		return map[string]any{
			"model_name": modelName, "model_version": modelVersion, "id": asked.ID,
			"outputs": []tensor{{"patches", "BYTES", []int{len(answers)}, answers}},
		}, nil
	}, err
}
