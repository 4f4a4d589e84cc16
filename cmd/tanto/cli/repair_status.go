package cli

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/terminal"
)

// repairStatus shows the candidates tried, their rate and the time left: on one line of a terminal, or every few seconds in a log.
type repairStatus struct {
	w     io.Writer
	start time.Time

	mutex   sync.Mutex
	stopped bool
	timer   *time.Timer
}

func startRepairStatus(w io.Writer, budget time.Duration, tried *atomic.Int64) *repairStatus {
	s := &repairStatus{w: w, start: time.Now()}
	interval, ending := logInterval, "\n"
	if isTerminal(w) {
		interval, ending = 200*time.Millisecond, ""
	}
	searchStart := s.start // the last time at which no candidate had been tried
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.timer = time.AfterFunc(interval, func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if s.stopped {
			return
		}
		stage := "running the tests and ranking lines"
		if count := tried.Load(); count > 0 {
			stage = fmt.Sprintf("%d candidates tried, %.1f/s", count, float64(count)/time.Since(searchStart).Seconds())
		} else {
			searchStart = time.Now()
		}
		s.clearLine()
		fmt.Fprintf(w, "repair: %s, %v left%s", stage, max(budget-time.Since(s.start), 0).Round(time.Second), ending)
		s.timer.Reset(interval)
	})
	return s
}

func (s *repairStatus) clearLine() {
	if isTerminal(s.w) {
		fmt.Fprint(terminal.Unescaped(s.w), "\r\x1b[K")
	}
}

func (s *repairStatus) notify(message string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.clearLine()
	fmt.Fprintln(s.w, message)
}

func (s *repairStatus) stop() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stopped = true
	s.timer.Stop()
	s.clearLine()
}
