//! What A2A clients call: the public card, the extended card and the signing keys.

use shared::card::{Binding, Version};
use shared::face::{Answering, Site};
use shared::json::{Value, excerpt, json};
use shared::protocol::address::query_value;
use shared::protocol::http::Response;
use shared::protocol::{CARD_PATH, Code, Error, OLD_CARD_PATH, Operation, VERSION_HEADER, negotiate, rpc};
use shared::sign::digest;

use super::{Reply, Visit, demo, forward, open};
use crate::host::gate::Grant;
use crate::host::isolate::{View, no_card};
use crate::host::ports::{Edge, Incoming};
use crate::host::registry::is_card_id;
use crate::host::time::http_date;
use crate::host::wire::Verdict;

/// The most of a body that the host reads itself. A longer one can only be forwarded.
pub const MAX_BODY: usize = 256 * 1024;
const JWKS_MAX_AGE: u32 = 60;

/// One A2A call, as far as it has been understood. Errors are written in its binding and version.
pub struct Call<'a> {
    pub binding: Binding,
    pub version: Version,
    /// The path after the interface URL.
    pub path: &'a str,
    /// `None` until it is read, and if it is too long.
    pub body: Option<Vec<u8>>,
    pub rpc_id: Value,
    pub params: Value,
}

/// `id` is `None` for the root paths.
pub async fn serve<E: Edge>(visit: &Visit<'_, E>, id: Option<&str>, path: &str) -> Reply<E> {
    let asked = visit.request.header("a2a-version").filter(|header| !header.is_empty());
    let asked = asked.or_else(|| query_value(visit.query, VERSION_HEADER));
    let mut call = Call {
        binding: if matches!(path, "" | "/") { Binding::JsonRpc } else { Binding::Rest },
        version: asked
            .as_deref()
            .map_or(Version::V03, |asked| Version::nearest(asked).unwrap_or(Version::V1)),
        path,
        body: None,
        rpc_id: Value::Null,
        params: Value::Null,
    };
    route(visit, id, &mut call, asked.as_deref())
        .await
        .unwrap_or_else(|error| Reply::Plain(call.failure(&error)))
}

async fn route<E: Edge>(
    visit: &Visit<'_, E>,
    id: Option<&str>,
    call: &mut Call<'_>,
    asked: Option<&str>,
) -> Result<Reply<E>, Error> {
    let is_document = matches!(call.path, CARD_PATH | OLD_CARD_PATH | Site::JWKS_PATH);
    match visit.method {
        "OPTIONS" => return Ok(Reply::Plain(preflight(visit.request))),
        "GET" | "HEAD" if call.path == Site::JWKS_PATH => return jwks(visit),
        "GET" | "HEAD" if call.binding == Binding::Rest => {}
        _ if is_document => return Err(Code::MethodNotAllowed.with("This is read with GET.")),
        "POST" => {}
        _ if call.binding == Binding::JsonRpc => {
            return Err(Code::MethodNotAllowed
                .with(format!("POST JSON-RPC here. The card is below this URL, at {CARD_PATH}.")));
        }
        _ => {}
    }
    let default;
    let id = match id {
        Some(id) if is_card_id(id) => id,
        Some(id) => return Err(no_card(id)),
        None => {
            default = visit.isolate.default_card(visit.hostname).await?;
            default
                .as_deref()
                .ok_or_else(|| Code::NotFound.with("This hostname has no default card; see `default_for`."))?
        }
    };
    if is_document {
        let version = asked.and_then(Version::nearest).unwrap_or(Version::V03);
        return public_card(visit, View { id, origin: visit.origin, version }).await;
    }

    let understood = call.understand(visit).await;
    let authorization = visit.request.header("authorization");
    let wants_card = matches!(understood, Ok(Operation::ExtendedCard));
    let verdict =
        visit.isolate.verdict(id, authorization.as_deref().filter(|_| wants_card), visit.request).await?;
    let policy = &verdict.policy;
    // The agent may know JSON-RPC methods that the host does not, so it judges those itself.
    let is_for_agent = !wants_card && (understood.is_ok() || call.binding == Binding::JsonRpc);
    if policy.answering == Answering::Forwarded && is_for_agent {
        return forward::pass(visit, id, call, asked.and_then(Version::nearest), &policy.targets).await;
    }

    let operation = understood?;
    let name = if call.binding == Binding::JsonRpc { operation.method(call.version) } else { call.path };
    if let Err(error) = negotiate(asked, call.version, name) {
        call.version = Version::V1;
        return Err(error);
    }
    if !policy.versions.contains(&call.version) {
        return Err(Code::VersionNotSupported
            .with(format!("This card does not speak A2A {}.", call.version.as_str())));
    }
    if wants_card {
        extended_card(
            visit,
            View { id, origin: visit.origin, version: call.version },
            call,
            &verdict,
            authorization.as_deref(),
        )
        .await
    } else if visit.isolate.settings.demo && id == "demo" && policy.answering == Answering::Host {
        demo::echo(visit, operation, call).await.map(Reply::Plain)
    } else {
        Err(Code::UnsupportedOperation.with("This URL serves the agent's cards and nothing else."))
    }
}

impl Call<'_> {
    async fn understand<E: Edge>(&mut self, visit: &Visit<'_, E>) -> Result<Operation, Error> {
        let found = if self.binding == Binding::JsonRpc {
            self.body = visit.request.body(MAX_BODY).await;
            let request =
                rpc::Request::parse(self.body.as_ref().ok_or_else(too_large)?).map_err(|(id, error)| {
                    self.rpc_id = *id;
                    error
                })?;
            (self.rpc_id, self.params) = (request.id.unwrap_or_default(), request.params);
            let unknown =
                || Code::MethodNotFound.with(format!("`{}` is no A2A method.", excerpt(&request.method)));
            Operation::from_method(&request.method).ok_or_else(unknown)
        } else {
            let unknown =
                || Code::NotFound.with(format!("`{} {}` is no A2A route.", visit.method, excerpt(self.path)));
            Operation::from_route(visit.method, self.path).ok_or_else(unknown)
        };
        let operation;
        (operation, self.version) = found?;
        Ok(operation)
    }

    /// Sets the headers of a JSON reply to this call.
    pub fn reply(&self, response: Response) -> Response {
        let is_new_rest = (self.binding, self.version) == (Binding::Rest, Version::V1)
            && !self.path.starts_with("/.well-known/");
        open(response)
            .header("Content-Type", if is_new_rest { "application/a2a+json" } else { "application/json" })
    }

    fn failure(&self, error: &Error) -> Response {
        let (status, body) = match self.binding {
            Binding::JsonRpc => error.as_rpc(self.version, &self.rpc_id),
            _ => error.as_rest(self.version),
        };
        let response = self.reply(Response::new(status).json(&body));
        match (&error.challenge, error.code) {
            (Some(challenge), _) => response.header("WWW-Authenticate", challenge),
            (_, Code::MethodNotAllowed) => {
                response.header("Allow", if self.binding == Binding::JsonRpc { "POST" } else { "GET, HEAD" })
            }
            _ => response,
        }
    }
}

pub fn too_large() -> Error {
    Code::TooLarge.with(format!("The request is past the limit of {} KiB.", MAX_BODY / 1024))
}

fn preflight(request: &impl Incoming) -> Response {
    let usual = "Authorization, Content-Type, If-None-Match, A2A-Version, A2A-Extensions, X-A2A-Extensions";
    // A card may name any header for its API key.
    let allowed = request
        .header("access-control-request-headers")
        .map_or(usual.into(), |asked| format!("{usual}, {asked}"));
    open(Response::new(204))
        .header("Access-Control-Allow-Methods", "GET, HEAD, POST, DELETE, OPTIONS")
        .header("Access-Control-Allow-Headers", allowed)
        .header("Access-Control-Max-Age", "7200")
}

fn jwks<E: Edge>(visit: &Visit<'_, E>) -> Result<Reply<E>, Error> {
    let keys = visit.isolate.settings.signing_keys.as_ref().map_err(|fault| Code::Internal.with(fault))?;
    let response =
        open(Response::new(200).json(&keys.as_ref().map_or(json!({ "keys": [] }), |keys| keys.jwks())));
    Ok(Reply::Plain(response.header("Cache-Control", format!("public, max-age={JWKS_MAX_AGE}"))))
}

async fn public_card<E: Edge>(visit: &Visit<'_, E>, view: View<'_>) -> Result<Reply<E>, Error> {
    let finished = visit.isolate.public_card(view, visit.request, |card, edition, max_age| {
        let response = open(Response::new(200).json(card));
        let etag = format!("\"{}\"", &digest(&response.body)[..22]);
        response
            .header("Cache-Control", format!("public, max-age={max_age}"))
            .header("ETag", etag)
            .header("Last-Modified", http_date(edition.modified))
            .header("Vary", VERSION_HEADER)
    });
    let finished = finished.await?;
    // Compared weakly, since Cloudflare weakens the tag of a body that it compresses.
    let is_held = |tag: &str| {
        tag == "*" || finished.unchanged.headers.get("etag") == Some(tag.trim_start_matches("W/"))
    };
    Ok(match visit.request.header("if-none-match") {
        Some(tags) if tags.split(',').map(str::trim).any(is_held) => Reply::Plain(finished.unchanged.clone()),
        _ => Reply::Finished(finished, String::new()),
    })
}

async fn extended_card<E: Edge>(
    visit: &Visit<'_, E>,
    view: View<'_>,
    call: &Call<'_>,
    verdict: &Verdict,
    authorization: Option<&str>,
) -> Result<Reply<E>, Error> {
    let policy = &verdict.policy;
    if !policy.extended {
        return Err(Code::capability_off(call.version).with("This agent has no extended card."));
    } else if !policy.had_key && policy.issuers.is_empty() && policy.provider.is_none() {
        return Err(Code::ExtendedCardNotConfigured.with(
            "The extended card is on, but its owner has issued no key and set no issuer or provider.",
        ));
    }
    // A JSON-RPC reply is finished up to its id, which comes last.
    let is_rpc = call.binding == Binding::JsonRpc;
    let respond = |card: &Value| {
        let mut response = call.reply(Response::new(200).json(card));
        if is_rpc {
            response.body = [br#"{"jsonrpc":"2.0","result":"#, &response.body[..], br#","id":"#].concat();
        }
        response
    };
    let envelope = call.binding.as_str();
    let finished = match visit.isolate.grant(view.id, verdict, authorization, visit.request).await? {
        Grant::Stored(caller) => {
            visit.isolate.extended_card(view, policy, &caller, envelope, respond).await?
        }
        Grant::Provided(card) => visit.isolate.provided_card(view, policy, card, envelope, respond)?,
    };
    Ok(Reply::Finished(finished, if is_rpc { format!("{}}}", call.rpc_id) } else { String::new() }))
}
