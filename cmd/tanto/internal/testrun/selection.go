package testrun

import (
	"cmp"
	"slices"
	"time"
)

// maxFirstTests is how many failing tests a patch is tried on first. More would seldom change the verdict.
const maxFirstTests = 5

// firstTests picks the quickest of some failing tests, from one file, with all their assertions.
func firstTests(failing []Test) (picked []ID) {
	sorted := slices.SortedStableFunc(slices.Values(failing), func(a, b Test) int { return cmp.Compare(a.Wall, b.Wall) })
	names := map[string]bool{}
	for _, test := range sorted {
		if test.File == sorted[0].File && (names[test.Name] || len(names) < maxFirstTests) {
			names[test.Name], picked = true, append(picked, test.ID)
		}
	}
	return picked
}

// requestFor runs some failing tests of one file. If the file itself fails, that means all its tests.
func (s *Suite) requestFor(tests []ID) request {
	r := request{Files: []string{tests[0].File}, Only: tests, Tolerated: slices.Concat([]ID{}, s.survey.ignored, idsOf(s.survey.failing))}
	if slices.ContainsFunc(tests, func(id ID) bool { return id.Name == "" }) || s.survey.isFileQuick(tests[0].File) {
		r.Only = nil
	}
	if tests[0].File == "" {
		r.Files = nil
	}
	return r
}

// isFileQuick reports whether a file's tests take too little time to be worth choosing among. Running
// them all keeps a test that needs an earlier one working.
func (r report) isFileQuick(file string) bool {
	const quick = 3 // milliseconds
	total := 0.0
	for _, test := range r.Tests {
		if test.File == file {
			total += test.Wall
		}
	}
	return total < quick
}

// unpatchedRequest runs the first tests with time for a cold start.
func (s *Suite) unpatchedRequest() request {
	r := s.requestFor(firstTests(s.survey.failing))
	r.limits = limitsFor(s.survey.Tests, s.survey.times, 1)
	r.kill += 2*s.Unpatched.Duration + 5*time.Second
	return r
}

// regressionRequest runs the files that have a failing test, or one that covers a patched line.
func (s *Suite) regressionRequest(patch Patch, patience float64) request {
	covers := func(lines Lines) bool {
		return slices.ContainsFunc(patch.Lines, func(line int) bool { return slices.Contains(lines[patch.Path], line) })
	}
	r := request{Tolerated: slices.Concat([]ID{}, s.survey.ignored, idsOf(s.survey.failing)), limits: limitsFor(s.survey.Tests, s.survey.times, patience)}
	for _, test := range slices.Concat(s.survey.failing, s.survey.Tests) {
		if test.File != "" && !slices.Contains(r.Files, test.File) && (test.Failed || covers(test.Lines) || covers(s.survey.Setup)) {
			r.Files = append(r.Files, test.File)
		}
	}
	return r
}

func idsOf(tests []Test) (ids []ID) {
	for _, test := range tests {
		ids = append(ids, test.ID)
	}
	return ids
}
