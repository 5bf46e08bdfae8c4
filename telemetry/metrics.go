// Package telemetry shows a gateway's work to Prometheus and to OpenTelemetry collectors.
// Both are made from a run's record once it is committed, and neither holds a customer's words or address.
package telemetry

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"switchboard/conversation"
	"switchboard/router"
)

// scrapeTime is how long a scrape waits for the store.
const scrapeTime = 2 * time.Second

// Metrics counts what one gateway does.
type Metrics struct {
	registry                               *prometheus.Registry
	turns, handoffs, guesses, tokens, cost *prometheus.CounterVec
	wait, models, tools                    *prometheus.HistogramVec
}

// NewMetrics returns metrics at zero.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Namespace: "switchboard", Name: name, Help: help}, labels)
	}
	seconds := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Namespace: "switchboard", Name: name, Help: help, Buckets: []float64{.1, .25, .5, 1, 2, 4, 8, 15, 30, 60, 120},
		}, labels)
	}
	return &Metrics{
		registry: registry,
		turns:    counter("turns_total", "Turns that were committed.", "channel", "team", "status"),
		handoffs: counter("handoffs_total", "Handoffs between agents.", "team", "from", "to"),
		guesses:  counter("guesses_total", "Model calls that were started ahead of a handoff.", "team", "result"),
		tokens:   counter("tokens_total", "Tokens that turns used.", "team", "direction"),
		cost:     counter("cost_total", "What turns cost, in the currency of the providers' prices.", "team"),
		wait:     seconds("turn_wait_seconds", "From a message's arrival to the commit of its answer.", "channel"),
		models:   seconds("model_call_seconds", "Attempts to call a model.", "model", "result"),
		tools:    seconds("tool_call_seconds", "Calls of tools.", "tool", "outcome"),
	}
}

// Observe counts a run.
func (m *Metrics) Observe(r router.Report) {
	run := r.Run
	m.turns.WithLabelValues(r.Channel, run.Team, string(run.Status)).Inc()
	m.wait.WithLabelValues(r.Channel).Observe(r.Wait.Seconds())
	m.tokens.WithLabelValues(run.Team, "input").Add(float64(max(run.Usage.Input, 0)))
	m.tokens.WithLabelValues(run.Team, "output").Add(float64(max(run.Usage.Output, 0)))
	if run.Usage.Cost > 0 {
		m.cost.WithLabelValues(run.Team).Add(run.Usage.Cost)
	}
	for i := range run.Steps {
		switch step := &run.Steps[i]; step.Kind {
		case conversation.ModelCall:
			m.models.WithLabelValues(step.Subject, pick(step.Error == "", "ok", "failed")).Observe(step.Took.Seconds())
		case conversation.ToolCall:
			m.tools.WithLabelValues(step.Subject, string(step.Outcome)).Observe(step.Took.Seconds())
		case conversation.Handoff:
			m.handoffs.WithLabelValues(run.Team, step.Agent, step.Subject).Inc()
		case conversation.Guess:
			m.guesses.WithLabelValues(run.Team, pick(step.Outcome == conversation.Done, "used", "discarded")).Inc()
		}
	}
}

func pick(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// Handler serves the metrics, with the router's present state. Call it once.
func (m *Metrics) Handler(r *router.Router) http.Handler {
	m.registry.MustRegister(state{r})
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// state is the gauges that are read at each scrape.
type state struct{ router *router.Router }

var (
	working   = prometheus.NewDesc("switchboard_sessions_working", "Sessions that this gateway is working on.", nil, nil)
	ready     = prometheus.NewDesc("switchboard_ready", "Whether messages are being stored and answered.", nil, nil)
	channelUp = prometheus.NewDesc("switchboard_channel_up", "Whether a channel works.", []string{"channel"}, nil)
)

func (state) Describe(to chan<- *prometheus.Desc) {
	to <- working
	to <- ready
	to <- channelUp
}

func (s state) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTime)
	defer cancel()
	flag := func(desc *prometheus.Desc, is bool, labels ...string) {
		value := 0.0
		if is {
			value = 1
		}
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	to <- prometheus.MustNewConstMetric(working, prometheus.GaugeValue, float64(s.router.Working()))
	flag(ready, s.router.Ready(ctx) == nil)
	for _, channel := range s.router.Channels(ctx) {
		flag(channelUp, channel.Problem == "", channel.Name)
	}
}
