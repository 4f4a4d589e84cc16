package slicer

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// shape is a kind of large file. Its middle is repeated, with # counting up and @ one behind.
type shape struct{ name, head, middle, tail string }

var shapes = []shape{
	{"chain", "const v0 = 1;\n", "const v# = v@ + 1;\n", "use(v@);\n"},
	{"one variable", "let x = 0;\n", "if (c#) x += #;\n", "use(x);\n"},
	{"overwrites", "let x = 0;\n", "x = x + #;\n", "use(x);\n"},
	{"repeated var", "var x = 0;\n", "var x = x + #;\n", "use(x);\n"},
	{"aliases", "const o0 = { n: 0 };\n", "const o# = o@;\no#.n++;\n", "use(o0.n, o@);\n"},
	{"reassigned alias", "let o = {};\n", "if (c#) o = { n: o.n };\n", "use(o);\n"},
	{"properties", "const o = { p0: 1 };\n", "o.p# = o.p@;\n", "use(o.p@);\n"},
	{"computed keys", "const o = {};\n", "o[k#] = o.p#;\n", "use(o);\n"},
	{"pushes", "const xs = [];\n", "xs.push({ n: xs.length });\n", "use(xs);\n"},
	{"call chain", "function f0(a) { return a.n; }\n", "function f#(a) {\n  a.n++;\n  return f@(a);\n}\n", "use(f@({ n: 1 }));\n"},
	{"effect chain", "function f0() {}\n", "let g# = 0;\nfunction f#() {\n  g#++; return f@() + g#;\n}\n", "use(f@());\n"},
	{"one helper", "let n = 0;\nfunction add(o) { n += o.k; }\n", "add({ k: # });\n", "use(n);\n"},
	{"helper as criterion", "let n = 0;\n", "add(n++);\n", "function add(k) { use(k, n); }\n"},
	{"callbacks", "let n = 0;\n", "on('e#', (e) => {\n  n += e.k;\n});\n", "use(n);\n"},
	{"stored callbacks", "let n = 0;\nconst fs = [];\n", "fs.push(() => n++);\nfs.forEach((f) => f());\n", "use(n);\n"},
	{"methods", "class A {\n  m0() { return 0; }\n", "  m#() {\n    this.p# = this.m@();\n    return this.p#;\n  }\n", "  last() { return this.m@(); } }\n"},
	{"instances", "class A { n = 0; add(o) { this.n += o.n; } }\nconst a0 = new A();\n", "const a# = new A();\na#.add(a@);\n", "use(a@.n);\n"},
	{"subclasses", "class C0 { m() { return 0; } }\n", "class C# extends C@ {\n  m() { return super.m() + this.k; }\n}\n", "use(new C@().m());\n"},
	{"exits", "function f(a) {\n", "  if (a === #) return #;\n", "  use(a); }\n"},
	{"cases", "let x = 0;\nswitch (k) {\n", "  case #: x += #; break;\n", "} use(x);\n"},
	{"loop body", "let x = 0;\nwhile (more()) { try {\n", "  if (f#(x)) continue;\n  x++;\n", "} catch {} } use(x);\n"},
	{"literal", "const a = 1;\nconst o = {\n", "  p#: { a, f() { return this.a; } },\n", "}; use(o);\n"},
	{"declarators", "var v0 = 1,\n", "  v# = v@,\n", "  last = v@;\n"},
	{"arguments", "function f(a) { return a; }\nconst v = f(0,\n", "  () => v#,\n", "); use(v);\n"},
	{"imports", "import { first,\n", "  v#,\n", "} from 'm'; use(v@, first);\n"},
	{"jsx", "const Row = (p) => <i>{p.n}</i>;\nconst page = <ul>\n", "  <Row n={#} />\n", "</ul>; use(page);\n"},
}

func (s shape) source(lines int) string {
	var out strings.Builder
	out.WriteString(s.head)
	count := lines / strings.Count(s.middle, "\n")
	for i := 1; i <= count; i++ {
		out.WriteString(strings.ReplaceAll(strings.ReplaceAll(s.middle, "#", strconv.Itoa(i)), "@", strconv.Itoa(i-1)))
	}
	return out.String() + strings.ReplaceAll(s.tail, "@", strconv.Itoa(count))
}

// These files are past the limits on exact analysis.
func TestLargeShapesGivePrograms(t *testing.T) {
	for _, s := range shapes {
		tree := parse(t, s.source(400))
		last := tree.Line(len(tree.Source))
		forward, err := tree.Forward(1)
		if err != nil {
			t.Fatal(err)
		}
		for line, slice := range map[int]*Slice{last: sliceAt(t, tree, last), 1: forward} {
			if err := Check([]byte(checkSlice(t, tree, line, slice))); err != nil {
				t.Errorf("%s: %v", s.name, err)
			}
		}
	}
}

func processorMilliseconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for wrong arguments
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
}

// BenchmarkShapes gives the processor time of parsing, of a backward slice with its
// analysis and printing, and of a forward one after that. Linear time is a ratio of 10.
func BenchmarkShapes(b *testing.B) {
	for _, s := range shapes {
		for _, lines := range []int{5000, 50000} {
			b.Run(fmt.Sprintf("%s/%d", s.name, lines), func(b *testing.B) {
				source, spent := s.source(lines), map[string]float64{}
				timed := func(unit string, work func()) {
					start := processorMilliseconds()
					work()
					spent[unit] += processorMilliseconds() - start
				}
				for b.Loop() {
					var tree *Tree
					timed("parse-ms", func() { tree = parse(b, source) })
					timed("backward-ms", func() { sliceAt(b, tree, tree.Line(len(source))).Print() })
					timed("forward-ms", func() {
						if _, err := tree.Forward(1); err != nil {
							b.Fatal(err)
						}
					})
				}
				for unit, total := range spent {
					b.ReportMetric(total/float64(b.N), unit)
				}
			})
		}
	}
}
