//! A request that gets no answer.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use graph::{ReadError, StoreError, fold::WriteError};
use model::Problem;

pub struct Refused(StatusCode, Box<Problem>);

impl Refused {
    pub fn new(status: StatusCode, error: impl ToString) -> Self {
        Self(status, Problem::new(error).into())
    }

    pub fn bad(error: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error)
    }

    pub fn busy() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "more is arriving than can be written just now; send it again")
    }

    pub fn into_cause(self) -> String {
        self.1.error
    }

    /// Says how to sign in, if that is what it takes.
    pub fn offering(mut self, way_in: Option<&str>) -> Self {
        self.1.sign_in = way_in.filter(|_| self.0 == StatusCode::UNAUTHORIZED).map(str::to_owned);
        self
    }

    /// As plain text, for a person who has followed a link.
    pub fn into_page(self) -> Response {
        (self.0, format!("Watershed could not sign you in: {}.\n", self.1.error)).into_response()
    }
}

impl From<ReadError> for Refused {
    fn from(error: ReadError) -> Self {
        let (status, problem) = error.problem();
        Self(StatusCode::from_u16(status).expect("it is a status"), problem.into())
    }
}

impl From<StoreError> for Refused {
    fn from(error: StoreError) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("saved views are unavailable. {error}"))
    }
}

impl From<WriteError> for Refused {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::Refused(cause) => Self::new(StatusCode::CONFLICT, cause),
            WriteError::Store(error) => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("nothing was written. {error}"))
            }
        }
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let challenge = (self.0 == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        let retry = (self.0 == StatusCode::SERVICE_UNAVAILABLE).then_some([(header::RETRY_AFTER, "1")]);
        (self.0, challenge, retry, Json(self.1)).into_response()
    }
}
