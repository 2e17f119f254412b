//! A running companion, as the command line uses one. Each call blocks.

use std::{
    io::{self, BufReader, Read},
    path::PathBuf,
    time::Duration,
};

use model::{Problem, Receipt};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, de::DeserializeOwned};
use ureq::{
    Agent, Body, RequestBuilder,
    http::Response,
    unversioned::multipart::{Form, Part},
};
use url::Url;

/// An import may be waiting behind another.
const PATIENCE: Duration = Duration::from_secs(900);

pub struct Companion {
    /// Without a final slash.
    url: String,
    token: Option<String>,
    agent: Agent,
}

#[derive(Debug, thiserror::Error)]
#[error("{url}: {}", problem.error)]
pub struct RemoteError {
    url: String,
    pub status: Option<u16>,
    pub problem: Box<Problem>,
}

impl Companion {
    /// The caller has decided that the URL is [safe](crate::is_safe) enough.
    pub fn new(url: &Url, token: Option<String>) -> Self {
        let base = url.origin().ascii_serialization() + url.path().trim_end_matches('/').trim_end_matches("/api/v1");
        Self { url: base, token, agent: crate::agent(url, PATIENCE) }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn get<T: DeserializeOwned>(&self, route: &str, parameters: &str) -> Result<T, RemoteError> {
        self.read(self.signed(self.agent.get(self.address(route, parameters))).call())
    }

    pub fn post<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> Result<T, RemoteError> {
        self.read(self.signed(self.agent.post(self.address(route, ""))).send_json(body))
    }

    /// Each goes in gzip.
    pub fn import(&self, files: &[PathBuf], parameters: &str) -> Result<Receipt, RemoteError> {
        let pack = |path: &PathBuf| {
            let (bytes, mut packed) = (std::fs::read(path)?, Vec::new());
            if bytes.starts_with(&[0x1f, 0x8b]) {
                return Ok(bytes);
            }
            flate2::bufread::GzEncoder::new(&*bytes, flate2::Compression::fast())
                .read_to_end(&mut packed)
                .map(|_| packed)
        };
        let packed = files.iter().map(|path| {
            pack(path).map_err(|error: io::Error| self.failed(None, format!("{}: {error}", path.display())))
        });
        let packed = packed.collect::<Result<Vec<_>, _>>()?;
        let form = files.iter().zip(&packed).fold(Form::new(), |form, (path, bytes)| {
            form.part(
                "file",
                Part::bytes(bytes)
                    .file_name(&utf8_percent_encode(&path.to_string_lossy(), NON_ALPHANUMERIC).to_string()),
            )
        });
        // Without this, a refusal of the token would show as a broken pipe.
        self.read(
            self.signed(self.agent.post(self.address("imports", parameters)))
                .header("expect", "100-continue")
                .send(form),
        )
    }

    fn address(&self, route: &str, parameters: &str) -> String {
        format!("{}/api/v1/{route}?{parameters}", self.url)
    }

    fn signed<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        self.token
            .iter()
            .fold(request, |request, token| request.header("authorization", format!("Bearer {}", token.trim())))
    }

    fn read<T: DeserializeOwned>(&self, response: Result<Response<Body>, ureq::Error>) -> Result<T, RemoteError> {
        let response = response.map_err(|error| self.failed(None, format!("it cannot be reached: {error}")))?;
        let (status, body) = (response.status(), BufReader::new(response.into_body().into_reader()));
        let foreign = |_| {
            self.failed(
                Some(status.as_u16()),
                format!("it answered with status {status}, and not as a Watershed companion does"),
            )
        };
        if status.is_success() {
            return serde_json::from_reader(body).map_err(foreign);
        }
        Err(RemoteError {
            problem: serde_json::from_reader(body).map_err(foreign)?,
            ..self.failed(Some(status.as_u16()), String::new())
        })
    }

    fn failed(&self, status: Option<u16>, cause: String) -> RemoteError {
        RemoteError { url: self.url.clone(), status, problem: Problem::new(cause).into() }
    }
}
