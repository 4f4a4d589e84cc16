package testrun

import "slices"

// Effect is what a patch does to the first failing tests, whatever it does to the others.
type Effect int

const (
	// UnknownEffect includes errors of another kind, which an edit of any line can cause.
	UnknownEffect Effect = iota
	// KeepsFailure means that they fail with the same messages.
	KeepsFailure
	// ChangesFailure means that they fail with the same kind of error, but another message, or that only some fail.
	ChangesFailure
	// FixesFailure means that they pass.
	FixesFailure
)

func effectOn(first []ID, unpatched, patched report) Effect {
	messages := func(r report) (all []string) {
		for _, test := range r.failures() {
			if slices.Contains(first, test.ID) {
				all = append(all, test.Message)
			}
		}
		return all
	}
	before, after := messages(unpatched), messages(patched)
	isOfNewKind := func(message string) bool {
		return !slices.ContainsFunc(before, func(old string) bool { return kindOfError(old) == kindOfError(message) })
	}
	switch {
	case !slices.ContainsFunc(first, func(id ID) bool { return !patched.passes(id) }):
		return FixesFailure
	case len(after) == 0 || slices.ContainsFunc(after, isOfNewKind):
		return UnknownEffect
	case slices.Equal(before, after):
		return KeepsFailure
	}
	return ChangesFailure
}
