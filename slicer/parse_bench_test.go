package slicer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// BenchmarkParse shows whether time is linear: the MB/s of a shape should not fall with its size.
func BenchmarkParse(b *testing.B) {
	for _, shape := range []struct{ name, open, line, close string }{
		{"statements", "", "a = f(b, 1);\n", ""},
		{"list", "x = [", "{ a: 1 },\n", "]"},
		{"class", "class A {", "a() {}\n", "}"},
		{"one-line", "", "a = f(b, 1);", ""},
		{"comments", "a\n", "/* c */\n", ".b"},
		{"jsx", "x = <a>", "<b c='d'>e & f</b>\n", "</a>"},
		{"errors", "", "a = f(b, ; c();\n", ""},
	} {
		for _, lines := range []int{5000, 50000} {
			source := []byte(shape.open + strings.Repeat(shape.line, lines) + shape.close)
			b.Run(fmt.Sprint(shape.name, "/", lines), func(b *testing.B) {
				b.SetBytes(int64(len(source)))
				for b.Loop() {
					if _, err := Parse(source); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkReparse(b *testing.B) {
	tree := parse(b, strings.Repeat("function f(a) {\n  return g(a, 1);\n}\n", 1000))
	changed := slices.Clone(tree.Source)
	changed[len(changed)/2+strings.IndexByte(string(changed[len(changed)/2:]), '1')] = '2'
	b.SetBytes(int64(len(changed)))
	for b.Loop() {
		if _, err := tree.Reparse(changed); err != nil {
			b.Fatal(err)
		}
	}
}
