package engine

import (
	"os/exec"
	"strings"
	"testing"
)

// A new model must need no change to these packages, and the tensor layer must stay free of source code.
func TestSharedPackagesImportNoModel(t *testing.T) {
	const module = "github.com/tanto-repair/tanto/"
	for packages, forbidden := range map[string]string{
		"./gnn ./model ./internal/train ./internal/loader ./internal/checkpoint ./internal/search": module + "engine/internal/models",
		"./ml ./nn ./internal/program": module + "data",
	} {
		imports, err := exec.Command("go", append([]string{"list", "-deps"}, strings.Fields(packages)...)...).Output()
		must(t, err)
		if strings.Contains(string(imports), forbidden) {
			t.Errorf("one of %s imports %s", packages, forbidden)
		}
	}
}
