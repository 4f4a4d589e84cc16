package standard

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestSignatures(t *testing.T) {
	slice, push := Lookup("Match").Member("slice"), Lookup("Array").Member("push")
	if !slice.Pure || slice.Required != 0 || slice.Parameter(1) != "number" || slice.Parameter(2) != "" || slice.Type != "T[]" {
		t.Errorf("slice is %+v", slice)
	}
	if push.Pure || push.Required != 1 || push.Parameter(5) != "T" {
		t.Errorf("push is %+v", push)
	}
	if inherited := Lookup("Document").Member("querySelector"); inherited.Type != "Element?" {
		t.Errorf("reflection hides the declared querySelector: %+v", inherited)
	}
}

func TestDeclaredTypesExist(t *testing.T) {
	builtIn, word := strings.Fields("any void string number boolean null object class jsx this T A E R P State do fn is"), regexp.MustCompile(`[\w./]+`)
	for name, declared := range types() {
		names, _ := declared.Names()
		if len(names) == 0 && declared.Member("@new") == nil {
			t.Errorf("%s has no members", name)
		}
		for memberName, member := range declared.members {
			for _, used := range word.FindAllString(member.Type+" "+strings.Join(member.Parameters, " "), -1) {
				if Lookup(used) == nil && !slices.Contains(builtIn, used) {
					t.Errorf("%s.%s names the unknown type %s", name, memberName, used)
				}
			}
		}
	}
}

// A declared member that reflection does not find is misspelt, or is one that the sample lacked.
func TestDeclaredMembersAreReflected(t *testing.T) {
	lacked := strings.Fields("cause code nativeEvent persist")
	for name, both := range types() {
		reflectedOnly := &Type{Name: name, reflected: both.reflected}
		if both.reflected == "" || both.HoldsStrings() {
			continue
		}
		names, _ := (&Type{Name: name, declared: both.declared}).Names()
		for _, member := range names {
			if reflectedOnly.Member(member) == nil && !slices.Contains(lacked, member) {
				t.Errorf("%s has no %s", name, member)
			}
		}
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		all := readTypes()
		for _, name := range []string{"global", "String", "Array", "Element"} {
			all[name].Names()
		}
		indexNames(all)
	}
}
