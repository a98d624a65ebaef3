use std::sync::{Arc, Mutex};

use opentelemetry_proto::tonic::{
    collector::trace::v1::{
        ExportTraceServiceRequest, ExportTraceServiceResponse,
        trace_service_server::{TraceService, TraceServiceServer},
    },
    trace::v1::ResourceSpans,
};
use platform::secrets::hex;

use super::*;
use crate::harness::{Stack, eventually};

const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";
const CLIENTS_SPAN: &str = "b7ad6b7169203331";

#[derive(Clone, Default)]
struct Collector(Arc<Mutex<Vec<ResourceSpans>>>);

#[tonic::async_trait]
impl TraceService for Collector {
    async fn export(
        &self,
        request: tonic::Request<ExportTraceServiceRequest>,
    ) -> wire::Reply<ExportTraceServiceResponse> {
        self.0.lock().unwrap().extend(request.into_inner().resource_spans);
        Ok(tonic::Response::new(ExportTraceServiceResponse::default()))
    }
}

impl Collector {
    /// The id of the span that a service made under this parent, in the client's trace.
    async fn child(&self, service: &str, parent: &str) -> String {
        eventually(service, async || {
            let batches = self.0.lock().unwrap();
            let sent =
                batches.iter().filter(|batch| format!("{:?}", batch.resource).contains(service));
            sent.flat_map(|batch| &batch.scope_spans)
                .flat_map(|scope| &scope.spans)
                .find(|span| hex(&span.trace_id) == TRACE && hex(&span.parent_span_id) == parent)
                .map(|span| hex(&span.span_id))
        })
        .await
    }
}

#[tokio::test]
async fn a_clients_trace_reaches_the_audit_record_and_the_collector_across_a_hop() {
    let collector = Collector::default();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let routes = tonic::service::Routes::new(TraceServiceServer::new(collector.clone()));
    tokio::spawn(axum::serve(listener, routes.into_axum_router()).into_future());
    let env = [("OTEL_EXPORTER_OTLP_ENDPOINT", &*address), ("OTEL_BSP_SCHEDULE_DELAY", "100")];
    let stack = Stack::start_with(&["--split"], &env).await;
    let acme = stack.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    let traced = async |revision, traceparent: &str| {
        let arguments = json!({"action": "private_words"});
        let meta = json!({"traceparent": traceparent});
        let call = json!({"name": "query_audit", "arguments": arguments, "_meta": meta});
        let record = client.ask(revision, "tools/call", call).await.record(&acme).await;
        assert_eq!(record.outcome, "ok");
        record.trace_id
    };

    let traceparent = format!("00-{TRACE}-{CLIENTS_SPAN}-01");
    assert_eq!(traced(LATEST, &traceparent).await.unwrap(), TRACE);

    let call = collector.child("counterfoil-edge", CLIENTS_SPAN).await;
    collector.child("counterfoil-audit", &call).await;
    let exported = format!("{:?}", collector.0.lock().unwrap());
    assert!(!exported.contains("private_words") && !exported.contains(&client.token));
    assert_eq!(traced("2025-11-25", &traceparent).await.unwrap(), TRACE);
    assert_eq!(traced(LATEST, "not a traceparent").await, None);
}
