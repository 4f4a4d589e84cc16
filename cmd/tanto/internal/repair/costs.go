package repair

import (
	"sync/atomic"
	"time"
)

// costs measures how long traces and tests take. It is safe for concurrent use.
type costs struct{ traces, tests meanTime }

type meanTime struct{ total, count atomic.Int64 }

func (m *meanTime) add(took time.Duration) {
	m.total.Add(int64(took))
	m.count.Add(1)
}

func (m *meanTime) mean() float64 { return float64(m.total.Load()) / float64(max(m.count.Load(), 1)) }

// traceScore ranks a trace among its line's candidates: by what it finds, for each test that could have run in its time.
func (c *costs) traceScore() float64 {
	const finds, leastTests = 0.04, 10
	return finds / max(leastTests, c.traces.mean()/max(c.tests.mean(), 1))
}
