use axum::{
    Extension,
    response::{IntoResponse, Response},
};
use domain::Error;

use crate::unrecorded::Unrecorded;

/// What a page's handler returns. `?` turns any refusal into an error page.
pub(crate) type Page = Result<Response, PageError>;

pub(crate) struct PageError(Error);

impl<E: Into<Error>> From<E> for PageError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        if let Some(cause) = self.0.cause() {
            tracing::error!(cause, "a page failed");
        }
        (Extension(Unrecorded(self.0.code)), ui::error_page(&self.0)).into_response()
    }
}
