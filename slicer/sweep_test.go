package slicer

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

var (
	sweepFolder = flag.String("sweep", "", "a folder of JavaScript and TypeScript files to compare with TypeScript's parser")
	sweepStride = flag.Int("sweep-stride", 29, "compare one in this many of the generated snippets; 1 for all")
)

// contextualKeywords are the words that are keywords in some positions and names in others.
var contextualKeywords = strings.Fields(`abstract accessor any as assert asserts async await bigint boolean constructor declare defer
	from get global implements infer interface intrinsic is keyof let meta module namespace never number object of out override package
	private protected public readonly require satisfies set static string symbol target type undefined unique unknown using yield`)

// Outside an async function or a generator, await and yield can be names. We read them as operators wherever that
// is possible, since a forgotten async or * is the likelier cause. Snippets with them need only parse without errors.
var readAsOperator = regexp.MustCompile(`\b(await|yield)\b`)

// construct is a part of a source on which both parsers must agree. An item, which
// is a statement or a member, has only a start, since the parsers differ on who owns a semicolon.
type construct struct {
	Kind        string
	Start, Stop int
}

type peerFile struct {
	Name   string `json:"name"`
	Source string `json:"source"`
}

type peerTree struct {
	Valid bool
	Spans []construct
}

func startTypeScript(t *testing.T) func(peerFile) peerTree {
	t.Helper()
	if exec.Command("node", "-e", "require.resolve('typescript')").Run() != nil {
		t.Skip("needs Node.js, with typescript on NODE_PATH")
	}
	return startScript[peerFile, peerTree](t, "testdata/typescript_parser.cjs")
}

var constructKinds = map[string]string{
	syntax.Identifier: "name", syntax.Property: "name", syntax.Shorthand: "name", syntax.ShorthandPattern: "name", syntax.Label: "name",
	syntax.TypeName: "name", syntax.PredefinedType: "predefined", syntax.Call: "call", syntax.New: "new", syntax.Subscript: "subscript",
	syntax.Ternary: "ternary", syntax.Arrow: "arrow", syntax.As: "cast", syntax.Satisfies: "cast", syntax.NonNull: "cast",
	syntax.Assertion: "cast", syntax.Await: "await", syntax.Yield: "yield", syntax.Binary: "binary", syntax.Assignment: "binary",
	syntax.DefaultPattern: "binary",
}

// disagreement says where a tree first differs from TypeScript's, or is empty.
func disagreement(tree *Tree, peer peerTree) string {
	at := func(offset int) string {
		line, _, _ := strings.Cut(string(tree.Source[offset:min(offset+60, len(tree.Source))]), "\n")
		return fmt.Sprintf("on line %d, at %q", tree.Line(offset), line)
	}
	if errors := tree.SyntaxErrors(); len(errors) > 0 {
		return "syntax error " + at(errors[0])
	}
	if peer.Spans == nil {
		return ""
	}
	ours, items := map[construct]bool{}, map[int]bool{}
	for _, node := range tree.Nodes[1:] {
		ours[construct{constructKinds[node.Kind], node.Start, node.Stop}] = true
		ours[construct{"item", node.Start, node.Start}] = ours[construct{"item", node.Start, node.Start}] || isItem(tree, node)
	}
	for _, c := range peer.Spans {
		if !ours[c] {
			return fmt.Sprintf("no %s %s", c.Kind, at(c.Start))
		}
		items[c.Start] = items[c.Start] || c.Kind == "item"
	}
	for _, node := range tree.Nodes[1:] {
		if isItem(tree, node) && !items[node.Start] {
			return "an extra item " + at(node.Start)
		}
	}
	return ""
}

func isItem(tree *Tree, node Node) bool {
	switch parent := tree.Nodes[node.Parent].Kind; parent {
	case syntax.ClassBody, syntax.InterfaceBody, syntax.EnumBody:
		return true
	case syntax.ObjectType: // to TypeScript, a mapped type has no members
		return node.Kind != syntax.IndexSignature || !strings.Contains(strings.SplitN(string(tree.Source[node.Start:node.Stop]), ":", 2)[0], " in ")
	default:
		return syntax.HoldsStatements(parent) && node.Field != "value"
	}
}

// snippets puts each contextual keyword in each position.
func snippets(t *testing.T) (all []string) {
	t.Helper()
	positions, err := os.ReadFile("testdata/positions.txt")
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for line := range strings.SplitSeq(string(positions), "\n") {
		switch line = strings.ReplaceAll(line, "⏎", "\n"); {
		case line == "" || line[0] == '#':
		case !strings.Contains(line, "K"):
			all = append(all, line)
		default:
			position, exceptions, _ := strings.Cut(line, " # except ")
			for _, word := range contextualKeywords {
				if count++; count%*sweepStride == 0 && !slices.Contains(strings.Fields(exceptions), word) {
					all = append(all, strings.ReplaceAll(position, "K", word))
				}
			}
		}
	}
	return all
}

func TestSnippetsParseAsInTypeScript(t *testing.T) {
	parseByPeer, compared := startTypeScript(t), 0
	for _, source := range snippets(t) {
		for _, name := range []string{"a.js", "a.ts", "a.tsx"} {
			language, _ := LanguageOf(name)
			// TypeScript's parser leaves many syntax errors to its type checker.
			if language.Check([]byte(source)) != nil {
				continue
			}
			peer := parseByPeer(peerFile{name, source})
			if !peer.Valid {
				continue
			}
			compared++
			tree := parseAs(t, language, source)
			checkSound(t, tree)
			if readAsOperator.MatchString(source) && !strings.HasPrefix(source, "async function") && !strings.HasPrefix(source, "function*") {
				peer.Spans = nil
			}
			if problem := disagreement(tree, peer); problem != "" {
				t.Errorf("%s: %q: %s", name, source, problem)
				continue
			}
			whole, _ := tree.sliceOf(slices.Repeat([]bool{true}, len(tree.Nodes))).Print()
			if whole != source+"\n" && outline(parseAs(t, language, whole)) != outline(tree) {
				t.Errorf("%s: %q: prints as %q", name, source, whole)
			}
		}
	}
	if t.Logf("%d snippets compared", compared); compared < 30000 / *sweepStride {
		t.Error("that is too few")
	}
}

func TestFilesParseAsInTypeScript(t *testing.T) {
	if *sweepFolder == "" {
		t.Skip("needs -sweep FOLDER")
	}
	parseByPeer, compared, size := startTypeScript(t), 0, 0
	err := filepath.WalkDir(*sweepFolder, func(path string, entry fs.DirEntry, err error) error {
		language, known := LanguageOf(path)
		if err != nil || !known || language > TSX || !entry.Type().IsRegular() {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		peer := parseByPeer(peerFile{path, string(source)})
		if !peer.Valid {
			return nil
		}
		compared, size = compared+1, size+len(source)
		if tree, err := language.Parse(source); err != nil {
			t.Errorf("%s: %v", path, err)
		} else if problem := disagreement(tree, peer); problem != "" {
			t.Errorf("%s: %s", path, problem)
		}
		return nil
	})
	if t.Logf("%d files compared, of %.1f MB", compared, float64(size)/1e6); err != nil || compared == 0 {
		t.Errorf("no files: %v", err)
	}
}
