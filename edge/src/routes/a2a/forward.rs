//! Passes a call on to the card's own agent, streaming both ways.

use shared::card::{Binding, Interface, Version};
use shared::face::Site;
use shared::json::json;
use shared::protocol::http::Request;
use shared::protocol::{Code, Error};

use super::Call;
use crate::host::outbound::{Allowed, end_to_end};
use crate::host::ports::{Edge, Incoming};
use crate::routes::{Reply, Visit, open, sandboxed};

/// A blocking send answers only when its task is done.
const HEADERS_TIMEOUT: u64 = 300_000;
/// Lists the hosts that a call has been through, so that it cannot go round in circles.
const TRAIL: &str = "Cardstock-Via";

/// The agent judges versions itself, so the call goes to the nearest interface of its binding.
pub async fn pass<E: Edge>(
    visit: &Visit<'_, E>,
    id: &str,
    call: &mut Call<'_>,
    asked: Option<Version>,
    targets: &[Interface],
) -> Result<Reply<E>, Error> {
    let (settings, edge) = (&visit.isolate.settings, &visit.isolate.edge);
    let of_binding = || targets.iter().filter(|target| target.known_binding() == Some(call.binding));
    let target = of_binding()
        .find(|target| target.version == asked.unwrap_or(call.version))
        .or_else(|| of_binding().next());
    let target = target.ok_or_else(|| {
        Code::UnsupportedOperation.with(format!("This agent does not speak {}.", call.binding.as_str()))
    })?;
    if call.path.to_ascii_lowercase().replace("%2e", ".").contains("..") {
        return Err(Code::InvalidRequest.with("A path with `..` in it is not forwarded."));
    }

    let (base, own_query) = target.url.split_once('?').unwrap_or((&target.url, ""));
    let mut url = if call.binding == Binding::Rest {
        [base.trim_end_matches('/'), call.path].concat()
    } else {
        base.into()
    };
    let pairs =
        own_query.split('&').chain(visit.query.split('&').filter(|pair| !settings.holds_credential(pair)));
    for (index, pair) in pairs.filter(|pair| !pair.is_empty()).enumerate() {
        url.extend([if index == 0 { "?" } else { "&" }, pair]);
    }
    let mut headers = end_to_end(visit.request.headers());
    headers.0.retain(|(_, value)| !settings.holds_credential(value));
    let here = Site::unsigned(visit.origin, id).endpoint();
    if headers.lists(TRAIL, &here) {
        return Err(Code::BadGateway.with("The card's endpoint leads back to this host."));
    }
    headers.set(TRAIL, headers.get(TRAIL).map_or_else(|| here.clone(), |trail| format!("{trail}, {here}")));

    let body = call.body.take();
    let pipe = body.is_none() && visit.method == "POST";
    let request = Request { method: visit.method.into(), url, headers, body: body.unwrap_or_default() };
    let opened = async {
        edge.open(Allowed::new(request, settings.allow_loopback)?, HEADERS_TIMEOUT, visit.request, pipe).await
    };
    let (mut response, stream) = opened.await.map_err(|failure| {
        edge.log(json!({ "event": "agent_failed", "card": id, "cause": format!("{failure:?}") }));
        failure.blame("The agent")
    })?;

    // These would speak for the host's whole origin.
    let barred = [
        "set-cookie",
        "access-control-",
        "clear-site-data",
        "strict-transport-",
        "alt-svc",
        "service-worker-",
        "refresh",
        "nel",
        "report",
        "cdn-cache",
        "cloudflare-",
    ];
    response.headers = end_to_end(response.headers);
    response
        .headers
        .0
        .retain(|(name, _)| !barred.iter().any(|prefix| name.to_ascii_lowercase().starts_with(prefix)));
    Ok(Reply::Stream(sandboxed(open(response)), stream))
}
