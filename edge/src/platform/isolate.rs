//! The Worker's entry point. A warm request is answered with no promise, and from values that
//! JavaScript already holds.

use std::cell::RefCell;
use std::future::poll_fn;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Wake};

use futures_util::task::AtomicWaker;
use js_sys::{JsString, Uint8Array};
use shared::protocol::http::{Headers, Response};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::{ReadableStream, ResponseInit, WritableStream};
use worker::Env;

use super::fetch::{self, js_headers, plain_headers};
use super::{Cloudflare, js_bytes, variables};
use crate::host::outbound::{Allowed, Failure};
use crate::host::ports::{Edge, Incoming};
use crate::host::{Isolate, Settings};
use crate::routes::{self, Reply};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Headers)]
    type RawHeaders;
    #[wasm_bindgen(method)]
    fn get(headers: &RawHeaders, name: &JsValue) -> Option<String>;

    #[wasm_bindgen(js_name = Response)]
    type RawResponse;
    #[wasm_bindgen(constructor, catch, js_class = "Response")]
    fn new(body: &JsValue, init: &ResponseInit) -> Result<RawResponse, JsValue>;
}

thread_local! {
    static ISOLATE: RefCell<Option<Rc<Isolate<Cloudflare>>>> = const { RefCell::new(None) };
    /// Header names as JavaScript strings, since making one costs more than the lookup.
    static NAMES: RefCell<Vec<(&'static str, JsValue)>> = const { RefCell::new(Vec::new()) };
}

/// Cloudflare may keep an isolate when only its bindings change, so memory lasts as long as they do.
fn isolate(env: Env) -> Rc<Isolate<Cloudflare>> {
    ISOLATE.with_borrow_mut(|slot| match slot {
        Some(isolate) if *isolate.edge.env == *env || variables(&isolate.edge.env) == variables(&env) => {
            isolate.clone()
        }
        _ => {
            let settings = Settings::new(variables(&env));
            slot.insert(Rc::new(Isolate::new(Cloudflare { env }, settings))).clone()
        }
    })
}

/// Returns a `Response`, or a promise of one. `body` is given if it has been read already.
#[wasm_bindgen]
pub fn serve(request: web_sys::Request, env: Env, body: Option<Vec<u8>>) -> Result<JsValue, JsValue> {
    let isolate = isolate(env);
    let mut answer = Box::pin(async move {
        let request = Arrival { headers: request.headers().unchecked_into(), request, body };
        let reply = routes::handle(&isolate, &request).await;
        if matches!(&reply, Reply::Plain(response) if response.status == 413) {
            _ = request.discard_body().await;
        }
        respond(reply)
    });
    let task = Arc::new(LaterTask::default());
    if let Poll::Ready(response) = answer.as_mut().poll(&mut Context::from_waker(&task.clone().into())) {
        return response;
    }
    let rest = poll_fn(move |context| {
        task.0.register(context.waker());
        answer.as_mut().poll(context)
    });
    Ok(future_to_promise(rest).into())
}

/// Wakes a task that is spawned only after the first poll. Timers keep the first waker they see.
#[derive(Default)]
struct LaterTask(AtomicWaker);

impl Wake for LaterTask {
    fn wake(self: Arc<Self>) {
        self.0.wake();
    }
}

fn respond(reply: Reply<Cloudflare>) -> Result<JsValue, JsValue> {
    let response = match reply {
        Reply::Finished(finished, tail) => {
            let Prepared { body, init } = finished.prepared.as_ref().map_err(JsValue::clone)?;
            match tail.is_empty() {
                true => RawResponse::new(body, init),
                false => RawResponse::new(&body.unchecked_ref::<JsString>().concat(&tail.into()), init),
            }
        }
        Reply::Plain(response) if response.body.is_empty() => {
            RawResponse::new(&JsValue::NULL, &init(&response)?)
        }
        Reply::Plain(response) => RawResponse::new(&js_bytes(&response.body), &init(&response)?),
        Reply::Stream(head, stream) => {
            RawResponse::new(&stream.map_or(JsValue::NULL, Into::into), &init(&head)?)
        }
    };
    response.map(Into::into)
}

fn init(response: &Response) -> Result<ResponseInit, JsValue> {
    let init = ResponseInit::new();
    init.set_status(response.status);
    init.set_headers(&js_headers(&response.headers)?.into());
    Ok(init)
}

pub struct Prepared {
    /// Bytes are the quickest to send, and a string is the quickest to add a tail to.
    body: JsValue,
    init: ResponseInit,
}

pub struct Arrival {
    request: web_sys::Request,
    headers: RawHeaders,
    body: Option<Vec<u8>>,
}

impl Arrival {
    /// A client that is still sending would see a broken connection in place of the refusal.
    async fn discard_body(&self) -> Result<(), JsValue> {
        const MOST: u64 = 32 << 20;
        let length = self.header("content-length").and_then(|length| length.parse::<u64>().ok());
        if let Some(body) = self.request.body().filter(|_| length.is_some_and(|length| length <= MOST)) {
            JsFuture::from(body.pipe_to(&WritableStream::new()?)).await?;
        }
        Ok(())
    }
}

impl Incoming for Arrival {
    fn method(&self) -> String {
        self.request.method()
    }

    fn url(&self) -> String {
        self.request.url()
    }

    fn header(&self, name: &'static str) -> Option<String> {
        NAMES.with_borrow_mut(|names| {
            let index = names.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
                names.push((name, name.into()));
                names.len() - 1
            });
            self.headers.get(&names[index].1)
        })
    }

    fn headers(&self) -> Headers {
        plain_headers(self.headers.unchecked_ref())
    }

    /// A body that breaks off reads as empty, which every route refuses.
    async fn body(&self, limit: usize) -> Option<Vec<u8>> {
        if let Some(body) = &self.body {
            return (body.len() <= limit).then(|| body.clone());
        }
        let read = async {
            match self.header("content-length").and_then(|length| length.parse::<u64>().ok()) {
                Some(length) if length > limit as u64 => Ok(None),
                Some(_) => {
                    Ok(Some(Uint8Array::new(&JsFuture::from(self.request.array_buffer()?).await?).to_vec()))
                }
                None => fetch::read(self.request.clone()?.body(), limit).await,
            }
        };
        read.await.unwrap_or(Some(vec![]))
    }
}

impl Edge for Cloudflare {
    type Request = Arrival;
    type Prepared = Result<Prepared, JsValue>;
    type Stream = Option<ReadableStream>;

    fn prepare(&self, response: Response) -> Self::Prepared {
        let body = match response.body.ends_with(b"}") {
            true => js_bytes(&response.body).into(),
            false => String::from_utf8_lossy(&response.body).as_ref().into(),
        };
        Ok(Prepared { body, init: init(&response)? })
    }

    async fn call_registry(&self, message: Vec<u8>) -> Result<Vec<u8>, String> {
        let call = async {
            let mut init = worker::RequestInit::new();
            init.with_method(worker::Method::Post).with_body(Some(js_bytes(&message).into()));
            let stub = self.env.durable_object("REGISTRY")?.get_by_name("registry")?;
            stub.fetch_with_request(worker::Request::new_with_init("https://registry/", &init)?)
                .await?
                .bytes()
                .await
        };
        call.await.map_err(|error| error.to_string())
    }

    async fn open(
        &self,
        request: Allowed,
        millis: u64,
        caller: &Arrival,
        pipe: bool,
    ) -> Result<(Response, Self::Stream), Failure> {
        let unread = || {
            caller
                .body
                .as_deref()
                .map(|body| js_bytes(body).into())
                .or_else(|| caller.request.body().map(Into::into))
        };
        fetch::streamed(request, millis, &caller.request.signal(), pipe.then(unread).flatten()).await
    }
}
