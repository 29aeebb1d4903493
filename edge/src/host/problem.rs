//! Why an administrative request failed, as RFC 9457 has it.

use shared::json::{Value, json};
use shared::lint::Finding;
use shared::protocol::http::Response;

#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    pub status: u16,
    pub detail: String,
    /// More members of the reply.
    pub extra: Value,
}

impl Problem {
    pub fn new(status: u16, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), extra: json!({}) }
    }

    /// A save that the rules refuse. The detail names the first causes.
    pub fn refused(findings: &[Finding]) -> Self {
        let causes = findings.iter().filter(|finding| finding.rule.refuses()).take(3);
        let causes: Vec<String> = causes
            .map(|finding| match finding.pointer.as_str() {
                "" => finding.message.clone(),
                pointer => format!("At {pointer}: {}", finding.message),
            })
            .collect();
        Self {
            extra: json!({ "findings": findings }),
            ..Self::new(422, format!("Nothing was stored. {}", causes.join(" ")))
        }
    }

    pub fn storage(cause: impl std::fmt::Display) -> Self {
        Self::new(503, format!("The Registry's storage failed: {cause}"))
    }

    pub fn response(&self) -> Response {
        let title = match self.status {
            400 => "Bad Request",
            401 => "Unauthorized",
            403 => "Forbidden",
            404 => "Not Found",
            405 => "Method Not Allowed",
            409 => "Conflict",
            413 => "Content Too Large",
            422 => "Unprocessable Content",
            429 => "Too Many Requests",
            502 => "Bad Gateway",
            504 => "Gateway Timeout",
            _ => "Service Unavailable",
        };
        let mut body = json!({ "title": title, "status": self.status, "detail": self.detail });
        shared::json::merge(&mut body, &self.extra);
        let response =
            Response::new(self.status).json(&body).header("Content-Type", "application/problem+json");
        match self.status {
            401 => response.header("WWW-Authenticate", "Bearer realm=\"cardstock\""),
            _ => response,
        }
    }
}

impl From<shared::protocol::Error> for Problem {
    fn from(error: shared::protocol::Error) -> Self {
        Self::new(error.code.status(), error.message)
    }
}
