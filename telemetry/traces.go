package telemetry

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"switchboard/conversation"
	"switchboard/router"
)

// Traces sends each run to a collector, as a span with one below it for each step.
type Traces struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

// NewTraces exports over OTLP/HTTP, in the background. The standard OTEL_ variables set headers and sampling.
func NewTraces(ctx context.Context, endpoint, version string, log *slog.Logger) (*Traces, error) {
	const path = "/v1/traces"
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("traces were not exported", "error", err) }))
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(strings.TrimSuffix(endpoint, path)+path))
	if err != nil {
		return nil, err
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter),
		sdk.WithResource(resource.NewSchemaless(attribute.String("service.name", "switchboard"), attribute.String("service.version", version))))
	return &Traces{provider, provider.Tracer("switchboard")}, nil
}

// Observe exports a run.
func (t *Traces) Observe(r router.Report) {
	run, end := r.Run, time.Now()
	ctx, turn := t.tracer.Start(context.Background(), "turn "+run.Team, trace.WithTimestamp(end.Add(-max(r.Wait, run.Took))), trace.WithAttributes(
		attribute.String("gen_ai.conversation.id", string(r.Session)), attribute.String("gen_ai.agent.id", run.Agent),
		attribute.String("switchboard.channel", r.Channel), attribute.String("switchboard.status", string(run.Status)),
	))
	for _, step := range run.Steps {
		name, attributes := string(step.Kind), []attribute.KeyValue{attribute.String("gen_ai.agent.id", step.Agent)}
		switch step.Kind {
		case conversation.ModelCall:
			name, attributes = "chat "+step.Subject, append(attributes, attribute.String("gen_ai.request.model", step.Subject),
				attribute.Int64("gen_ai.usage.input_tokens", step.Usage.Input), attribute.Int64("gen_ai.usage.output_tokens", step.Usage.Output))
		case conversation.ToolCall:
			name, attributes = "execute_tool "+step.Subject, append(attributes,
				attribute.String("gen_ai.tool.name", step.Subject), attribute.String("switchboard.outcome", string(step.Outcome)))
		case conversation.Handoff, conversation.Guess:
			name += " " + step.Subject
		}
		ended := run.Began.Add(step.At)
		_, span := t.tracer.Start(ctx, name, trace.WithTimestamp(ended.Add(-step.Took)), trace.WithAttributes(attributes...))
		finish(span, step.Error != "", ended)
	}
	finish(turn, run.Problem != "", end)
}

// finish leaves out an error's text, which may quote a customer. The session's page has it.
func finish(span trace.Span, failed bool, at time.Time) {
	if failed {
		span.SetStatus(codes.Error, "")
	}
	span.End(trace.WithTimestamp(at))
}

// Close sends what is left, if the collector takes it within a few seconds.
func (t *Traces) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		otel.Handle(err)
	}
}
