//! Logs to standard error, and traces to an OTLP collector when one is configured.

use anyhow::Result;
use opentelemetry::{
    propagation::TextMapPropagator,
    trace::{TraceContextExt, TracerProvider},
};
use opentelemetry_sdk::{Resource, propagation::TraceContextPropagator, trace::SdkTracerProvider};
use std::collections::HashMap;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::{EnvFilter, filter::Targets, prelude::*};

/// The target of the spans that make up a trace. They hold names and codes, never data.
pub const TRACED: &str = "counterfoil::trace";
pub const TRACEPARENT: &str = "traceparent";

/// Sends the last spans when dropped.
pub struct Telemetry(Option<SdkTracerProvider>);

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.0.take().map(|provider| provider.shutdown()) {
            tracing::warn!(%error, "the last spans were not exported");
        }
    }
}

/// Reads `RUST_LOG` and the standard `OTEL_*` variables. Call it inside the runtime.
pub fn start(service: &str) -> Result<Telemetry> {
    let collector = ["OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"];
    let provider = match collector.iter().any(|name| std::env::var_os(name).is_some()) {
        false => None,
        true => {
            let exporter = opentelemetry_otlp::SpanExporter::builder().with_tonic().build()?;
            let resource = Resource::builder().with_service_name(format!("counterfoil-{service}"));
            let provider = SdkTracerProvider::builder().with_resource(resource.build());
            Some(provider.with_batch_exporter(exporter).build())
        }
    };
    let traces = provider.as_ref().map(|provider| {
        tracing_opentelemetry::layer()
            .with_tracer(provider.tracer("counterfoil"))
            .with_filter(Targets::new().with_target(TRACED, tracing::Level::INFO))
    });
    // rmcp logs whole requests and replies, which hold customers' data.
    let level = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn"));
    let logs = tracing_subscriber::fmt::layer()
        .json()
        .with_writer(std::io::stderr)
        .with_filter(level.add_directive("rmcp=off".parse()?));
    tracing_subscriber::registry().with(traces).with(logs).try_init()?;
    Ok(Telemetry(provider))
}

/// Makes a span that has not been entered yet a child of the sender's.
pub fn continue_trace(span: &Span, traceparent: Option<&str>) {
    if let Some(traceparent) = traceparent.filter(|_| !span.is_disabled()) {
        let carrier = HashMap::from([(TRACEPARENT.to_owned(), traceparent.to_owned())]);
        // Fails only when nothing is being traced.
        let _ = span.set_parent(TraceContextPropagator::new().extract(&carrier));
    }
}

/// The `traceparent` that continues the current span, if it is being traced.
pub fn traceparent() -> Option<String> {
    let mut carrier = HashMap::new();
    TraceContextPropagator::new().inject_context(&Span::current().context(), &mut carrier);
    carrier.remove(TRACEPARENT)
}

/// The trace id of a well-formed `traceparent`.
pub fn trace_id(traceparent: &str) -> Option<String> {
    let carrier = HashMap::from([(TRACEPARENT.to_owned(), traceparent.to_owned())]);
    let context = TraceContextPropagator::new().extract(&carrier);
    let span = context.span();
    span.span_context().is_valid().then(|| span.span_context().trace_id().to_string())
}
