package slips

import (
	"slices"
	"testing"
)

func TestTheTablesAreReadBackwards(t *testing.T) {
	for _, c := range []struct{ got, want []string }{
		{Meant("for"), []string{"htmlFor"}},
		{Meant("getYear"), []string{"getFullYear"}},
		{Meant("setTimeout"), []string{"clearTimeout", "setInterval"}},
		{Meant("basket"), nil},
		{Opposites("minWidth"), []string{"maxWidth", "minHeight"}},
		{Opposites("left"), []string{"right"}},
		{Opposites("basket"), nil},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
