package testrun

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/frames"
	"github.com/tanto-repair/tanto/slicer"
)

var stackPosition = regexp.MustCompile(`(/[^():\n]+\.[cm]?js):(\d+):(\d+)`)

// Output is that of the run without a patch. Its stack frames in what the run built name the sources instead.
func (s *Suite) Output() string {
	opened := map[string]*frames.SourceMap{}
	return stackPosition.ReplaceAllStringFunc(string(s.Unpatched.Output), func(position string) string {
		parts := stackPosition.FindStringSubmatch(position)
		path := filepath.Clean(parts[1]) // that of a file URL starts with three slashes
		if content := s.built[path+".map"]; content != nil && opened[path] == nil {
			opened[path], _ = frames.ParseSourceMap(content, filepath.Dir(path))
		}
		if opened[path] == nil {
			return position
		}
		line, _ := strconv.Atoi(parts[2])
		column, _ := strconv.Atoi(parts[3])
		if source, line, column, ok := opened[path].Original(line, column); ok {
			return fmt.Sprintf("%s%s:%d:%d", strings.TrimSuffix(parts[1], path), source, line, column)
		}
		return position
	})
}

var moduleSyntax = regexp.MustCompile(`(?m)^(import|export)[ {*]`)

// compileLike stands in for the project's build, for one file. It keeps the module format of the
// build's own output, and checks no types. A source that does not compile gives a script that throws.
func compileLike(built, source []byte, language slicer.Language) []byte {
	options := api.TransformOptions{Loader: api.LoaderJSX, Format: api.FormatCommonJS, Platform: api.PlatformNode, Target: api.ES2022}
	switch language {
	case slicer.TypeScript:
		options.Loader = api.LoaderTS
	case slicer.TSX:
		options.Loader = api.LoaderTSX
	}
	if moduleSyntax.Match(built) {
		options.Format = api.FormatESModule
	}
	result := api.Transform(string(source), options)
	if len(result.Errors) > 0 {
		return []byte(`throw new SyntaxError("the patch does not compile");`)
	}
	return result.Code
}
