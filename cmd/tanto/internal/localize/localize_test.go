package localize

import (
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/templates"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enter makes a folder with some files the working folder.
func enter(t *testing.T, files map[string]string) (root string) {
	root, err := realPath(t.TempDir())
	must(t, err)
	t.Chdir(root)
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(content), 0o644))
	}
	return root
}

func TestOnlySourcesAreListedUnlessAPathNamesOthers(t *testing.T) {
	const sources = "attestation.js contest.js latest.js src/config.js src/inspect.ts src/testing.js"
	contents := map[string]string{}
	for name := range strings.FieldsSeq(sources + ` test.js tests.mjs test_cart.js test-cart.js cart_test.js cartTest.js testCart.js src/a.test.ts src/a.spec.tsx
		test/helpers/make.js src/__tests__/a.js src/__mocks__/fs.js fixtures/a.js src/__snapshots__/a.js jest.config.js vitest.setup.ts
		.eslintrc.js gulpfile.js src/a.d.ts dist/a.js node_modules/a/index.js`) {
		contents[name] = "let a = 1;\n"
	}
	root := enter(t, contents)
	for paths, want := range map[string]string{"": sources, ".": sources, "test/helpers jest.config.js": "jest.config.js test/helpers/make.js"} {
		files, err := ListFiles(t.Context(), root, strings.Fields(paths))
		must(t, err)
		if got := strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(files)), " "), root+"/", ""); got != want {
			t.Errorf("%q lists %s, want %s", paths, got, want)
		}
	}
	if _, err := ListFiles(t.Context(), root, []string{".."}); err == nil || !strings.Contains(err.Error(), "outside the project") {
		t.Errorf("a folder above the project gives %v", err)
	}
}

// All lines of this source that hold a statement are equally long.
const shop = `export function first(a) {
  const b = a + 1;
  const c = a + 2;
  const d = c + 3;
}
export function second(a) {
  const e = a + 'it\'s';
}
`

func TestEachSignRaisesItsLines(t *testing.T) {
	root := enter(t, map[string]string{"shop.js": shop, "other.js": shop, "a.test.js": "import { second } from './shop.js';\nsecond(1);\n"})
	path, other := root+"/shop.js", root+"/other.js"
	everything := testrun.Lines{path: {1, 2, 3, 4, 6, 7}, other: {1, 2, 3, 4, 6, 7}}
	failing := func(id testrun.ID) testrun.Coverage {
		return testrun.Coverage{Tests: []testrun.Test{{ID: id, Failed: true, Lines: everything}}}
	}
	for name, tc := range map[string]struct {
		Evidence
		higher, lower place
	}{
		"passing tests clear a line": {Evidence{Coverage: testrun.Coverage{Tests: []testrun.Test{
			{Failed: true, Lines: testrun.Lines{path: {2, 3}}}, {Lines: testrun.Lines{path: {2}}},
		}}}, place{path, 3}, place{path, 2}},
		"setup counts as run":       {Evidence{Coverage: testrun.Coverage{Setup: testrun.Lines{path: {3}}}}, place{path, 3}, place{path, 2}},
		"a stack frame":             {Evidence{Output: "    at first (file://" + path + ":4:3)"}, place{path, 4}, place{path, 3}},
		"a frame's slice":           {Evidence{Output: "    at first (" + path + ":4:3)"}, place{path, 3}, place{path, 2}},
		"a compiler's message":      {Evidence{Output: "shop.js(7,3): error TS1: Wrong."}, place{path, 7}, place{path, 2}},
		"the slice of a test":       {Evidence{Output: "    at " + root + "/a.test.js:2:1"}, place{path, 6}, place{path, 1}},
		"the name of a test's file": {Evidence{Coverage: failing(testrun.ID{File: "/test/Shop.spec.ts"})}, place{path, 2}, place{other, 2}},
		"the title of a test":       {Evidence{Coverage: failing(testrun.ID{Name: "second() adds"})}, place{path, 7}, place{path, 2}},
		"a string in a message": {Evidence{Coverage: testrun.Coverage{Tests: []testrun.Test{
			{Failed: true, Message: `Received: "1it's"`, Lines: everything},
		}}}, place{path, 7}, place{path, 2}},
		"a word of a test": {Evidence{Failing: []templates.Test{{Code: "run({ seconds: true })"}}}, place{path, 7}, place{path, 2}},
		"a recent change":  {Evidence{Changed: testrun.Lines{path: {3}}}, place{path, 3}, place{path, 2}},
	} {
		tc.Root = root
		r := Rank(t.Context(), Files{path: false, other: false}, tc.Evidence)
		if r.chances[tc.higher] < 1.2*r.chances[tc.lower] || r.chances[tc.lower] == 0 {
			t.Errorf("%s: the ranking is %v", name, r.Suspects())
		}
		r.WeighByModel(2*len(shop), func(path string) (map[int]float64, error) {
			return map[int]float64{tc.lower.line: map[string]float64{tc.lower.path: 1}[path]}, nil
		})
		total := 0.0
		for _, s := range r.Suspects() {
			total += s.Score
		}
		if best := r.Suspects()[0]; math.Abs(total-1) > 1e-9 || (place{best.Path, best.Line}) != tc.lower {
			t.Errorf("%s: with a model that is sure of %v, the ranking is %v", name, tc.lower, r.Suspects())
		}
	}
}

func TestChangedSince(t *testing.T) {
	const name = "src/é \"x\".js"
	root := enter(t, map[string]string{name: "1\n2\n3\n4\n5\n6\n7\n", "same.js": "1\n"})
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	must(t, exec.Command("sh", "-ec", "git init -q; git add .; git -c user.name=t -c user.email=t@example.invalid commit -qm first; echo 1 >new.js").Run())
	must(t, os.WriteFile(name, []byte("1\ntwo\n3\n4\n5\n7\n"), 0o644))
	t.Chdir("src")
	changed, err := ChangedSince(t.Context(), "HEAD", Files{root + "/new.js": false})
	if want := (testrun.Lines{root + "/" + name: {2, 5, 6}, root + "/new.js": {1, 2}}); err != nil || !maps.EqualFunc(changed, want, slices.Equal) {
		t.Errorf("the changes are %v, %v; want %v", changed, err, want)
	}
	if _, err := ChangedSince(t.Context(), "--output=x", nil); err == nil || !strings.Contains(err.Error(), "not a commit") {
		t.Errorf("an option in place of a commit gives %v", err)
	}
}

func TestAFailingTestsCodeIsFoundByItsTitle(t *testing.T) {
	root := enter(t, map[string]string{"a.test.js": "describe('cart', () => {\n  it('adds', one);\n  it('never adds', two);\n});\n"})
	tests := ReadTests([]testrun.Test{
		{ID: testrun.ID{File: root + "/a.test.js", Name: "cart adds"}},
		{ID: testrun.ID{File: root + "/a.test.js", Name: "cart never adds"}, Failed: true},
	})
	if len(tests) != 1 || tests[0].Code != ", two)" {
		t.Errorf("the tests are %+v", tests)
	}
}

func TestTheFormsOfAWordAreOneTerm(t *testing.T) {
	got := termsOf("ships shipped freeShipping parse parses parsing 50 1000 7 to")
	if want := (map[string]float64{"ship": 3, "fre": 1, "freeship": 1, "pars": 3, "50": 1, "1000": 1}); !maps.Equal(got, want) {
		t.Errorf("the terms are %v, want %v", got, want)
	}
}
