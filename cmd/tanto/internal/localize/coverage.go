package localize

import (
	"math"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
)

// spectrum counts, for each line, the tests that ran it.
type spectrum struct {
	failing, passing       map[place]float64
	setup                  map[place]bool
	allFailing, allPassing float64
	// files has those that a failing test or the setup ran.
	files map[string]bool
}

func newSpectrum(coverage testrun.Coverage, files Files) *spectrum {
	s := &spectrum{failing: map[place]float64{}, passing: map[place]float64{}, setup: map[place]bool{}, files: map[string]bool{}}
	for _, test := range coverage.Tests {
		counts, total := s.passing, &s.allPassing
		if test.Failed {
			counts, total = s.failing, &s.allFailing
		}
		ranSources := false
		for path, lines := range test.Lines {
			if _, wanted := files[path]; wanted {
				ranSources, s.files[path] = true, s.files[path] || test.Failed
				for _, line := range lines {
					counts[place{path, line}]++
				}
			}
		}
		if ranSources {
			*total++
		}
	}
	for path, lines := range coverage.Setup {
		if _, wanted := files[path]; wanted {
			s.files[path] = true
			for _, line := range lines {
				s.setup[place{path, line}] = true
			}
		}
	}
	return s
}

func (s *spectrum) isEmpty() bool { return len(s.failing) == 0 && len(s.setup) == 0 }

// ochiai is the cosine between the tests that fail and those that run a line.
func ochiai(failing, passing, allFailing float64) float64 {
	return failing / math.Sqrt(allFailing*(failing+passing))
}

// weight is proportional to the chance that a line is the faulty one.
func (s *spectrum) weight(at place) float64 {
	const (
		// sharpness spreads Ochiai's scores, which order lines well but lie too close together to be chances.
		sharpness = 2
		// Setup is taken to be run by every test. It is mostly declarations, which are faulty less often.
		setupShare = 0.3
		// A line that did not run is kept as a last resort, since coverage can miss what another process ran.
		unrunShare = 0.003
	)
	if s.isEmpty() {
		return 1
	}
	allFailing := max(s.allFailing, 1)
	weight := math.Pow(ochiai(allFailing, s.allPassing, allFailing), sharpness)
	if s.setup[at] {
		weight *= setupShare
	} else {
		weight *= unrunShare
	}
	if failing := s.failing[at]; failing > 0 {
		// One fault must be run by all the tests that it fails, so a line that only some run loses more.
		weight = max(weight, math.Pow(ochiai(failing, s.passing[at], allFailing), sharpness)*failing/allFailing)
	}
	return weight
}
