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
	r := request{Files: []string{tests[0].File}, Only: tests, Tolerated: s.survey.allFailures()}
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

// regressionRequests run the surveyed files that a request for the first tests has not run whole. Those
// with a failing test come first, with those that have rejected other patches.
func (s *Suite) regressionRequests(first request, patience float64) (requests []request) {
	var likely, others []string
	seen := map[string]bool{"": true}
	if first.Only == nil && first.Files == nil {
		return nil
	} else if first.Only == nil {
		seen[first.Files[0]] = true
	}
	for _, test := range slices.Concat(s.survey.failing, s.survey.Tests) {
		if seen[test.File] {
			continue
		}
		seen[test.File] = true
		if _, hasRejected := s.survey.rejecting.Load(test.File); hasRejected || test.Failed {
			likely = append(likely, test.File)
		} else {
			others = append(others, test.File)
		}
	}
	for _, files := range [][]string{likely, others} {
		if files != nil {
			requests = append(requests, request{Files: files, Tolerated: s.survey.allFailures(), limits: limitsFor(s.survey.Tests, s.survey.times, patience)})
		}
	}
	return requests
}

func (s *survey) allFailures() []ID { return append(idsOf(s.failing), s.ignored...) }

// sampleRequest runs a few failing tests, and passing ones to compare them with: half from the same files, half from some others.
func (s *Suite) sampleRequest() (r request) {
	const maxFailing, maxPassing, maxOtherFiles = 10, 100, 8
	isTest := func(test Test) bool { return test.Assertion == 0 && test.Name != "" }
	failing := slices.CompactFunc(slices.Clone(s.survey.failing), func(a, b Test) bool { return a.File == b.File && a.Name == b.Name })
	failing = spread(failing, maxFailing)
	var nearFiles, otherFiles []string
	for _, test := range slices.Concat(failing, s.survey.Tests) {
		switch {
		case slices.Contains(nearFiles, test.File) || slices.Contains(otherFiles, test.File):
		case test.Failed && slices.Contains(idsOf(failing), test.ID):
			nearFiles = append(nearFiles, test.File)
		default:
			otherFiles = append(otherFiles, test.File)
		}
	}
	r.Only = idsOf(failing)
	for _, files := range [][]string{nearFiles, spread(otherFiles, maxOtherFiles)} {
		passing := slices.DeleteFunc(slices.Clone(s.survey.Tests), func(test Test) bool {
			return test.Failed || !isTest(test) || !slices.Contains(files, test.File)
		})
		r.Files, r.Only = append(r.Files, files...), append(r.Only, idsOf(spread(passing, maxPassing))...)
	}
	return r
}

// spread picks at most so many of a list, at even steps.
func spread[T any](all []T, count int) (picked []T) {
	count = min(count, len(all))
	for i := range count {
		picked = append(picked, all[i*len(all)/count])
	}
	return picked
}

func idsOf(tests []Test) (ids []ID) {
	for _, test := range tests {
		ids = append(ids, test.ID)
	}
	return ids
}
