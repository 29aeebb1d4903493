//! Outbound requests, and bodies read up to a limit.

use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};
use js_sys::{Array, Promise, Uint8Array};
use shared::protocol::http::{Headers, Response};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, AbortSignal, ReadableStream, ReadableStreamDefaultReader, ReadableStreamReadResult,
    RequestInit, RequestRedirect,
};
use worker::Delay;

use super::js_bytes;
use crate::host::outbound::{Allowed, Failure};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = fetch)]
    fn global_fetch(url: &str, init: &RequestInit) -> Result<Promise, JsValue>;
}

pub fn js_headers(headers: &Headers) -> Result<web_sys::Headers, JsValue> {
    let all = web_sys::Headers::new()?;
    headers.0.iter().try_for_each(|(name, value)| all.append(name, value))?;
    Ok(all)
}

pub fn plain_headers(headers: &web_sys::Headers) -> Headers {
    let text = |pair: &Array, index| pair.get(index).as_string().unwrap_or_default();
    Headers(
        Array::from(headers)
            .iter()
            .map(Array::unchecked_from_js)
            .map(|pair| (text(&pair, 0), text(&pair, 1)))
            .collect(),
    )
}

/// `None` past `limit`.
pub async fn read(stream: Option<ReadableStream>, limit: usize) -> Result<Option<Vec<u8>>, JsValue> {
    let mut body = Vec::new();
    let Some(stream) = stream else { return Ok(Some(body)) };
    let reader: ReadableStreamDefaultReader = stream.get_reader().unchecked_into();
    loop {
        let next: ReadableStreamReadResult = JsFuture::from(reader.read()).await?.unchecked_into();
        if next.get_done() == Some(true) {
            return Ok(Some(body));
        }
        let chunk: Uint8Array = next.get_value().unchecked_into();
        if body.len() + chunk.length() as usize > limit {
            _ = reader.cancel();
            return Ok(None);
        }
        body.extend(chunk.to_vec());
    }
}

/// Gives `work` a signal that aborts it after `millis`.
async fn within<T>(
    millis: u64,
    work: impl AsyncFnOnce(AbortSignal) -> Result<T, JsValue>,
) -> Result<T, Failure> {
    let controller = AbortController::new().map_err(|_| Failure::Unreachable)?;
    match select(pin!(work(controller.signal())), pin!(Delay::from(Duration::from_millis(millis)))).await {
        Either::Left((outcome, _)) => outcome.map_err(|_| Failure::Unreachable),
        Either::Right(_) => {
            controller.abort();
            Err(Failure::Timeout(millis))
        }
    }
}

async fn send(
    request: Allowed,
    signal: &AbortSignal,
    piped: Option<JsValue>,
) -> Result<(Response, Option<ReadableStream>), JsValue> {
    let (request, init) = (request.into_request(), RequestInit::new());
    init.set_method(&request.method);
    init.set_headers(&js_headers(&request.headers)?.into());
    init.set_redirect(RequestRedirect::Manual);
    init.set_signal(Some(signal));
    match piped {
        Some(body) => init.set_body(&body),
        None if request.body.is_empty() => {}
        None => init.set_body(&js_bytes(&request.body)),
    }
    let response: web_sys::Response =
        JsFuture::from(global_fetch(&request.url, &init)?).await?.unchecked_into();
    Ok((
        Response { headers: plain_headers(&response.headers()), ..Response::new(response.status()) },
        response.body(),
    ))
}

pub async fn whole(request: Allowed, millis: u64, max_size: usize) -> Result<Response, Failure> {
    let outcome = within(millis, async |signal| {
        let (head, stream) = send(request, &signal, None).await?;
        Ok(read(stream, max_size).await?.map(|body| Response { body, ..head }))
    });
    outcome.await?.ok_or(Failure::TooLarge(max_size))
}

pub async fn streamed(
    request: Allowed,
    millis: u64,
    caller_left: &AbortSignal,
    piped: Option<JsValue>,
) -> Result<(Response, Option<ReadableStream>), Failure> {
    let either = |timeout: AbortSignal| AbortSignal::any(&Array::of2(&timeout, caller_left));
    within(millis, async |timeout| send(request, &either(timeout), piped).await).await
}
