package slicer_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func TestADecodedTreeIsTheParsedOne(t *testing.T) {
	for _, c := range []struct {
		language slicer.Language
		source   string
	}{
		{slicer.JavaScript, manyScopes},
		{slicer.JavaScript, ""},
		{slicer.JavaScript, "\uFEFFf('é', `a\r\n${b}`)\r\n;[1].map(<a b='c'/>) // end"},
		{slicer.JavaScript, "if (a { b(;\nc = 1"},
		{slicer.TypeScript, "enum A { b }\nlet c: A<d> = <e>f;"},
		{slicer.Vue, "<script>\nlet a = 1;\n</script>"},
	} {
		want, err := c.language.Parse([]byte(c.source))
		if err != nil {
			t.Fatal(err)
		}
		encoded := want.Encode()
		got, err := c.language.Decode([]byte(c.source), encoded)
		if err != nil {
			t.Fatalf("%q: %v", c.source, err)
		}
		same := slices.Equal(got.Nodes, want.Nodes) && slices.Equal(got.SyntaxErrors(), want.SyntaxErrors())
		for line := 1; line <= want.Line(len(c.source)); line++ {
			gotNodes, _ := got.NodesOn(line)
			wantNodes, _ := want.NodesOn(line)
			same = same && reflect.DeepEqual(gotNodes, wantNodes)
		}
		if !same {
			t.Errorf("%q decodes to another tree", c.source)
		}
		for cut := 1; cut < len(encoded); cut++ {
			if _, err := c.language.Decode([]byte(c.source), encoded[:cut]); err == nil {
				t.Fatalf("%q decodes from its first %d bytes", c.source, cut)
			}
		}
		if _, err := c.language.Decode([]byte(c.source+" "), encoded); err == nil && len(encoded) > 0 {
			t.Errorf("the tree of %q decodes for a longer source", c.source)
		}
	}
}
