package syntax

import (
	"fmt"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
)

// Up to this size, no nesting can exhaust the stack of esbuild's recursive parser.
const shallowBytes = 32 << 10

// Check returns the first syntax error or early error in source, by esbuild.
func Check(source []byte) error {
	if err := checkText(source); err != nil {
		return err
	}
	if len(source) > shallowBytes {
		raw, _ := concrete.Parse(source)
		if err := checkDepth(raw); err != nil {
			return err
		}
	}
	problems := esbuildErrors(source)
	if len(problems) == 0 {
		return nil
	}
	first := problems[0]
	if first.Location == nil {
		return fmt.Errorf("syntax error: %s", first.Text)
	}
	return fmt.Errorf("syntax error on line %d: %s", first.Location.Line, first.Text)
}

func esbuildErrors(source []byte) []api.Message {
	return api.Transform(string(source), api.TransformOptions{
		Loader:   api.LoaderJSX,
		JSX:      api.JSXPreserve,
		LogLevel: api.LogLevelSilent,
	}).Errors
}
