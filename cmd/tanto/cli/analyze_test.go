package cli

import (
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
)

func TestAnalyzeCountsWhatAPatchBrings(t *testing.T) {
	const markup = "'<script>alert(1)</script>'"
	source := "far();\n" + strings.Repeat("\n", 10) + "middle();\n" + strings.Repeat("\n", 5) + "near();\nf(a, b);\n"
	var lines strings.Builder
	for _, line := range []string{"f(a);", "f(a, near);", "f(a, middle);", "f(a, far);", "f(a, " + markup + ");", "g(\na);"} {
		must(t, printJSON(&lines, data.Pair{Buggy: source, Fixed: strings.Replace(source, "f(a, b);", line, 1)}))
	}
	pairs, page := writeFile(t, "<b>.jsonl", lines.String()), filepath.Join(t.TempDir(), "a page.html")
	got := decodeLines[data.Analysis](t, succeed(t, "analyze", pairs, "--json", "--html", page))[0]
	for i, c := range [][2]float64{
		{float64(got.Pairs), 6}, {float64(got.Changes), 5}, {float64(got.Contexts.Slices), 5},
		{got.Unseen.Line, 0.8}, {got.Unseen.Lines10, 0.6}, {got.Unseen.Lines20, 0.4}, {got.Unseen.File, 0.2}, {got.UnseenBPE.File, 0.2},
		{got.Similarity.MeanDistance, 1.2}, {got.Similarity.Distance1, 0.8}, {got.Similarity.Distance2, 1}, {got.Similarity.MeanJaccard, (5.0/7 + 4*0.75) / 5},
		{got.SameTypes.All, 0.6}, {got.SameTypes.With, 0.75}, {got.SameTypes.Without, 0}, {float64(got.Nearest.Given[4].Neighbours), 3},
	} {
		if math.Abs(c[0]-c[1]) > 1e-9 {
			t.Errorf("figure %d is %g, want %g", i, c[0], c[1])
		}
	}
	html := readFile(t, page)
	if strings.Contains(html, "<script") || strings.Contains(html, "<b>") || strings.Contains(html, "ZgotmplZ") || !strings.Contains(html, "&lt;script&gt;alert(1)") {
		t.Errorf("the page does not keep code as text:\n%s", html)
	}
	if tables := succeed(t, "analyze", pairs); !strings.Contains(strings.Join(strings.Fields(tables), " "), "The line 80.0% 89.5%") {
		t.Errorf("the tables are:\n%s", tables)
	}
	refuse(t, 2, "would replace", "analyze", pairs, "--html", pairs)
	refuse(t, 1, "no pairs", "analyze", writeFile(t, "empty.jsonl", "\n"))
}

func TestCodRepsLayoutIsRead(t *testing.T) {
	const task = "return a + 1;\n\nclass A {\n  int f(int a) {\n    return a - 1;\n  }\n}\n"
	folder := writeTree(t, map[string]string{
		"Datasets/One/Tasks/1.txt": task, "Datasets/One/Solutions/1.txt": "3",
		"Datasets/Two/Tasks/1.txt": "\uFEFF" + strings.ReplaceAll(task, "\n", "\r\n"), "Datasets/Two/Solutions/1.txt": "3\r\n",
	})
	if got := decodeLines[data.Analysis](t, succeed(t, "analyze", folder, "--json"))[0]; len(got.Commonest) != 1 ||
		got.Commonest[0].Old != "-" || got.Commonest[0].New != "+" || got.Commonest[0].Count != 2 {
		t.Errorf("the edits are %+v", got.Commonest)
	}
	refuse(t, 1, "a line number from 1 to", "analyze", writeTree(t, map[string]string{"Tasks/1.txt": task, "Solutions/1.txt": "9"}))
	refuse(t, 1, "is no CodRep task", "analyze", writeTree(t, map[string]string{"Tasks/1.txt": task[15:], "Solutions/1.txt": "1"}))
}

func TestCodRepsTasksBelongToTheirPackagesOrganisation(t *testing.T) {
	for header, want := range map[string]string{
		"/* This\npackage is free.\n*/\npackage org.apache.lucene;": "org.apache",
		"package wicket.markup;":                                    "wicket",
		"import a.B;":                                               "",
	} {
		folder := writeTree(t, map[string]string{"Tasks/1.txt": "class B {}\n\nclass A {}\n" + header, "Solutions/1.txt": "1"})
		var got []string
		for pair, err := range data.ReadPairs(folder) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, pair.Repo)
		}
		if len(got) != 1 || got[0] != want {
			t.Errorf("%q gives the repositories %q, want %q", header, got, want)
		}
	}
}

func TestAnalyzeGivesNoShareOfAnEmptyGroup(t *testing.T) {
	for fixed, want := range map[string]string{
		"f(a, a);": "Those with new tokens no cases 56.2% Those without 100.0%",
		"f(a, c);": "Those with new tokens 100.0% 56.2% Those without no cases",
	} {
		page := filepath.Join(t.TempDir(), "page.html")
		tables := succeed(t, "analyze", writePairs(t, data.Pair{Buggy: "f(a, b);", Fixed: fixed}), "--html", page)
		html := regexp.MustCompile(`<[^>]*>`).ReplaceAllString(readFile(t, page), " ")
		for _, text := range []string{tables, html} {
			if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
				t.Errorf("want %q in\n%s", want, text)
			}
		}
	}
}
