package slicer

import (
	"slices"
	"testing"
)

func TestEnclosing(t *testing.T) {
	tree := parse(t, `const a = 1;
class A {
  size = 2;
  one() { return 1; }
  each(xs) {
    log(a);
    xs.map((x) => x + 1);
    xs.forEach(function (x) {
      use(x);
    });
  }
}
const table = {
  b: 1,
  c() { return 2; },
};
`)
	between := func(first, last int) (lines []int) {
		for line := first; line <= last; line++ {
			lines = append(lines, line)
		}
		return lines
	}
	method := slices.Concat([]int{2}, between(5, 12))
	for _, tc := range []struct {
		name string
		line int
		unit Unit
		want []int
	}{
		{"a line gets only its frames", 6, LineUnit, []int{2, 5, 6, 11, 12}},
		{"a method", 6, FunctionUnit, method},
		{"a function's own header", 5, FunctionUnit, method},
		{"a function within the line does not count", 7, FunctionUnit, method},
		{"the innermost function", 9, FunctionUnit, []int{2, 5, 8, 9, 10, 11, 12}},
		{"a function that fills the line", 4, FunctionUnit, []int{2, 4, 12}},
		{"a function that fills the line up to a comma", 15, FunctionUnit, []int{13, 15, 16}},
		{"outside functions, the statement", 14, FunctionUnit, between(13, 16)},
		{"a class", 9, ClassUnit, between(2, 12)},
		{"outside classes, the file", 1, ClassUnit, between(1, 16)},
	} {
		t.Run(tc.name, func(t *testing.T) {
			slice, err := tree.Enclosing(tc.line, tc.unit)
			if err != nil {
				t.Fatal(err)
			}
			if err := Check([]byte(checkSlice(t, tree, tc.line, slice))); err != nil {
				t.Error(err)
			}
			if _, lines := slice.Print(); !slices.Equal(lines, tc.want) {
				t.Errorf("got lines %v, want %v", lines, tc.want)
			}
		})
	}
}
