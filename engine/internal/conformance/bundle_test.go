//go:build cuda

package conformance

import (
	"os"
	"testing"

	"github.com/tanto-repair/tanto/cmd/tanto/cli"
)

// TestMain lets `make gpu-bundle` use this binary as tanto too. A second one would not fit in its archive.
func TestMain(m *testing.M) {
	if os.Getenv("TANTO_TEST_MAIN") != "" {
		cli.Main()
	}
	os.Exit(m.Run())
}
