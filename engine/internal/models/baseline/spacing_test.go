package baseline

import (
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func TestANewLineKeepsTheOldSpacesAndAddsTheUsualOnes(t *testing.T) {
	for _, tc := range [][2]string{
		{"for(i=0;i<=n;i++)", "for(i=0;i<n;i++)"},
		{"f( a )", "f( b )"},
		{"a.scale(b);", "return a.scale(b, -1);"},
		{"if (a) go();", "if (!a && b[0]) go();"},
		{"x = a.b;", "x = a?.b ? { k: 1 } : [];"},
		{"x = a - b;", "x = a - -b;"},
		{"x = !y;", "x = typeof y;"},
		{"f(x);", "f(`${x}px`);"},
		{"f(`in ${a} ms`);", "f(`in ${b} ms`);"},
		{`<a href="x" />`, `<a href="y" />`},
		{"f(a, b);", "f(b);"},
	} {
		old, changed := lineOf(t, slicer.JavaScript, tc[0], 1).Buggy, Tokens(lineOf(t, slicer.JavaScript, tc[1], 1).Buggy)
		if got := text(old, changed); got != tc[1] {
			t.Errorf("%s becomes %s, want %s", tc[0], got, tc[1])
		}
	}
}
