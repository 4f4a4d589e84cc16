package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	handler           http.Handler
	requests, reloads *prometheus.CounterVec
	durations         *prometheus.HistogramVec
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "tanto_requests_held", Help: "Requests that are waiting or in progress."},
		func() float64 { return float64(len(s.gate.held)) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "tanto_device_batches_total", Help: "Batches that the devices have run."},
		func() float64 { batches, _ := s.models.counts(); return float64(batches) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "tanto_device_batch_parts_total", Help: "The parts that requests had in those batches."},
		func() float64 { _, parts := s.models.counts(); return float64(parts) })
	return &metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "tanto_requests_total", Help: "Requests answered."}, []string{"route", "code"}),
		reloads:  add.NewCounterVec(prometheus.CounterOpts{Name: "tanto_reloads_total", Help: "Attempts to reload the model."}, []string{"result"}),
		durations: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "tanto_request_duration_seconds", Help: "Time to answer, waiting included.", Buckets: prometheus.ExponentialBuckets(0.001, 2, 15),
		}, []string{"route"}),
	}
}

// measure labels by the route's pattern, so that no request can add a series.
func (m *metrics) measure(route string, handle http.HandlerFunc) http.Handler {
	labels := prometheus.Labels{"route": route}
	return promhttp.InstrumentHandlerDuration(m.durations.MustCurryWith(labels), promhttp.InstrumentHandlerCounter(m.requests.MustCurryWith(labels), handle))
}
