package baseline

import (
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/slicer"
)

func lineOf(t *testing.T, language slicer.Language, source string, number int) Line {
	t.Helper()
	code, err := data.ReadCode(language, source)
	if err != nil {
		t.Fatal(err)
	}
	return linefeatures.NewLine(code, number, linefeatures.PreparedWindow)
}

func TestALinesFunctionAndClassAreFoundByBrackets(t *testing.T) {
	for _, tc := range []struct {
		name         string
		language     slicer.Language
		inside       func(Line) Line
		source       string // with | between its lines
		line         int
		above, below int // the lines that are kept
	}{
		{"blocks are no functions", slicer.JavaScript, InFunction, "a;|function f(x) {|if (x) {|for await (y of x) {|b;|}|}|}|c;", 5, 3, 3},
		{"an earlier function has ended", slicer.JavaScript, InFunction, "a;|function f() {|function g() {|}|b;|}|c;", 5, 3, 1},
		{"the innermost", slicer.JavaScript, InFunction, "function f() {|xs.map(x => {|b;|});|c;|}", 3, 1, 1},
		{"the line is the header", slicer.JavaScript, InFunction, "a;|function f() {|b;|}|c;", 2, 0, 2},
		{"the line is among the parameters", slicer.JavaScript, InFunction, "a;|function f(|x,|y|) {|b;|}|c;", 3, 1, 4},
		{"the line is the closing brace", slicer.JavaScript, InFunction, "a;|function f() {|b;|};|c;", 4, 2, 0},
		{"a function within the line does not count", slicer.JavaScript, InFunction, "a;|function f() {|g(() => { b; });|}|c;", 3, 1, 1},
		{"an object is no body", slicer.JavaScript, InFunction, "a;|function f() {|return x ? g(x) : {|b,|};|}|c;", 4, 2, 2},
		{"a template's braces", slicer.JavaScript, InFunction, "a;|function f() {|g(`${x}`);|b;|}|c;", 4, 2, 1},
		{"without a function, all lines", slicer.JavaScript, InFunction, "a;|if (x) {|b;|}|c;", 3, 2, 2},
		{"a function that never ends", slicer.JavaScript, InFunction, "a;|function f() {|b;|c;", 3, 1, 1},
		{"a class's heritage is no function", slicer.JavaScript, InFunction, "a;|class A extends mix(B) {|b = 1;|}|c;", 3, 2, 2},
		{"a result's type", slicer.TypeScript, InFunction, "class A {|async m(x: T): Promise<T[]> {|b;|}|}", 3, 1, 1},
		{"an arrow's type", slicer.TypeScript, InFunction, "a;|const f = (|x: T|): T => {|b;|};|c;", 5, 3, 1},
		{"exceptions", slicer.Java, InFunction, "class A {|void m() throws X, Y {|b();|}|}", 3, 1, 1},
		{"a class", slicer.JavaScript, InClass, "a;|class A extends mix(B) {|m() {|b;|}|n() {}|}|c;", 4, 2, 3},
		{"a member called class", slicer.JavaScript, InClass, "a;|if (x.class) {|b;|}|c;", 3, 2, 2},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := tc.inside(lineOf(t, tc.language, strings.ReplaceAll(tc.source, "|", "\n"), tc.line))
			lines := func(words []string) int { return len(words) - len(Tokens(words)) }
			if lines(got.Above) != tc.above || lines(got.Below) != tc.below {
				t.Errorf("it keeps %q above and %q below, want %d and %d lines", got.Above, got.Below, tc.above, tc.below)
			}
		})
	}
}

func TestEitherSideGetsTheSpaceThatTheOtherLeaves(t *testing.T) {
	for _, tc := range [][4]string{{"abcdefgh", "stuvwxyz", "efgh", "st"}, {"a", "stuvwxyz", "a", "stuvw"}, {"abcdefgh", "", "cdefgh", ""}, {"ab", "s", "ab", "s"}} {
		if above, below := Fit([]byte(tc[0]), []byte(tc[1]), 6, 2.0/3); string(above) != tc[2] || string(below) != tc[3] {
			t.Errorf("%q and %q become %q and %q", tc[0], tc[1], above, below)
		}
	}
}
