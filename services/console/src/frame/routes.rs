use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::{DefaultBodyLimit, Request},
    handler::Handler,
    http::{StatusCode, header::CONTENT_TYPE},
    middleware::{Next, from_fn, map_response},
    routing::{MethodRouter, any, get, post},
};
use domain::{Channel, Code, Error, Scope};
use platform::Context;
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use super::{
    Failure,
    gate::{Controls, Gate},
    navigation::Pages,
    openapi,
};

type Needs = &'static [Scope];

/// The only way to add a route. Each names the action of its audit records and the scopes that it
/// needs, all of them, and is put behind the gate.
#[derive(Default)]
pub struct Routes {
    console: Router,
    api: OpenApiRouter,
    pages: Pages,
}

impl Routes {
    /// A console GET, which must change nothing.
    pub fn page<H: Handler<T, ()>, T: 'static>(
        &mut self,
        path: &'static str,
        action: &'static str,
        needs: Needs,
        handler: H,
    ) {
        self.pages.insert(path, needs);
        self.add(path, console(action, needs), get(handler));
    }

    /// A console POST from a `ui::post_form`.
    pub fn form<H: Handler<T, ()>, T: 'static>(
        &mut self,
        path: &'static str,
        action: &'static str,
        needs: Needs,
        handler: H,
    ) {
        self.add(path, console(action, needs), post(handler));
    }

    /// A console POST from a `ui::upload_form`.
    pub fn upload<H: Handler<T, ()>, T: 'static>(
        &mut self,
        path: &'static str,
        action: &'static str,
        needs: Needs,
        handler: H,
    ) {
        self.add(path, Controls { upload: true, ..console(action, needs) }, post(handler));
    }

    /// One handler of the admin API, as `utoipa_axum::routes!(handler)`.
    pub fn api(&mut self, action: &'static str, needs: Needs, handler: UtoipaMethodRouter) {
        self.describe(api(action, needs), handler);
    }

    /// The same for one whose body is a file.
    pub fn api_upload(&mut self, action: &'static str, needs: Needs, handler: UtoipaMethodRouter) {
        self.describe(Controls { upload: true, ..api(action, needs) }, handler);
    }

    pub(crate) fn serve(self, context: &Context) -> anyhow::Result<Router> {
        let (described, description) = self.api.split_for_parts();
        let description = ([(CONTENT_TYPE, "application/json")], openapi::document(description)?);
        let unknown = |controls| {
            let handler = any(async || Failure(Error::not_found("That address")));
            handler.layer(from_fn(move |gate, request, next| pass(controls, gate, request, next)))
        };
        let wrong_method = async || {
            let error = Error::new(Code::InvalidRequest, "That address takes another method.");
            (StatusCode::METHOD_NOT_ALLOWED, Json(error))
        };
        Ok(self
            .console
            .merge(described)
            .merge(ui::assets())
            .route("/api/v1/openapi.json", get(description))
            .method_not_allowed_fallback(wrong_method)
            .route("/api/v1", unknown(api("api.unknown", &[])))
            .route("/api/v1/", unknown(api("api.unknown", &[])))
            .route("/api/v1/{*rest}", unknown(api("api.unknown", &[])))
            .fallback_service(unknown(console("console.unknown", &[])))
            .layer(Extension(Gate::start(context, self.pages)?))
            // The gate bounds each body.
            .layer(DefaultBodyLimit::disable())
            .layer(map_response(ui::secure_headers)))
    }

    fn add(&mut self, path: &str, controls: Controls, handler: MethodRouter) {
        self.console = std::mem::take(&mut self.console).route(path, gated(controls, handler));
    }

    fn describe(&mut self, controls: Controls, (schemas, mut paths, handler): UtoipaMethodRouter) {
        for item in paths.paths.values_mut() {
            let methods =
                [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
            for operation in methods.into_iter().flatten() {
                operation.operation_id = Some(controls.action.to_owned());
                operation.tags = controls.action.split('.').next().map(|area| vec![area.into()]);
            }
        }
        self.api = std::mem::take(&mut self.api).routes((schemas, paths, gated(controls, handler)));
    }
}

fn console(action: &'static str, needs: Needs) -> Controls {
    Controls { channel: Channel::Console, action, needs, upload: false }
}

fn api(action: &'static str, needs: Needs) -> Controls {
    Controls { channel: Channel::Api, action, needs, upload: false }
}

fn gated(controls: Controls, handler: MethodRouter) -> MethodRouter {
    handler.route_layer(from_fn(move |gate, request, next| pass(controls, gate, request, next)))
}

async fn pass(
    controls: Controls,
    Extension(gate): Extension<Arc<Gate>>,
    request: Request,
    next: Next,
) -> axum::response::Response {
    gate.pass(controls, request, next).await
}
