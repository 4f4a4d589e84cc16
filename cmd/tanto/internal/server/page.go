package server

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"net/http"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

//go:embed page
var page embed.FS

const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'"

// addPage serves page.html at /, and the files beside it under their names.
func (s *Server) addPage() {
	files, _ := fs.ReadDir(page, "page") // the compiler has checked that it is there
	for _, file := range files {
		path := "/" + file.Name()
		if file.Name() == "page.html" {
			path = "/{$}"
		}
		s.route("GET "+path, func(w http.ResponseWriter, r *http.Request) error {
			w.Header().Set("Content-Security-Policy", pagePolicy)
			http.ServeFileFS(w, r, page, "page/"+file.Name())
			return nil
		})
	}
}

// modelInfo tells a client what it may ask.
type modelInfo struct {
	Name      string   `json:"name"`
	Languages []string `json:"languages"`
	Scans     bool     `json:"scans"`
	Timeout   float64  `json:"timeout_seconds"`
}

func (s *Server) modelInfo(http.Header, []byte) (job, error) {
	return job{searchCost, func(ctx context.Context, model *engine.Model) (any, error) {
		info := modelInfo{Name: model.Name(), Scans: model.CanScan() == nil, Timeout: s.Timeout.Seconds()}
		for _, language := range []slicer.Language{slicer.JavaScript, slicer.TypeScript, slicer.TSX, slicer.Vue, slicer.Svelte, slicer.HTML} {
			info.Languages = append(info.Languages, language.String())
		}
		// Whether a model reads Java depends on its settings as well as on its kind, so it is asked to try.
		_, err := model.FixContext(ctx, slicer.Java, []byte("class A { int a = 1; }"), 1, engine.Search{Top: 1, Beam: 1})
		if errors.Is(err, engine.ErrInput) {
			return info, nil
		}
		info.Languages = append(info.Languages, slicer.Java.String())
		return info, err
	}}, nil
}
