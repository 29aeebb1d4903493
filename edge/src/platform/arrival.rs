//! A request, read from JavaScript only as far as it is wanted.

use std::cell::RefCell;

use js_sys::Uint8Array;
use shared::protocol::http::Headers;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, WritableStream};

use super::fetch::{self, plain_headers};
use super::js_bytes;
use crate::host::ports::Incoming;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Headers)]
    type RawHeaders;
    #[wasm_bindgen(method)]
    fn get(headers: &RawHeaders, name: &JsValue) -> Option<String>;
}

thread_local! {
    /// Header names as JavaScript strings, since making one costs more than the lookup.
    static NAMES: RefCell<Vec<(&'static str, JsValue)>> = const { RefCell::new(Vec::new()) };
}

pub struct Arrival {
    request: web_sys::Request,
    headers: RawHeaders,
    body: Option<Vec<u8>>,
}

impl Arrival {
    /// `body` is given if it has been read already.
    pub fn new(request: web_sys::Request, body: Option<Vec<u8>>) -> Self {
        Self { headers: request.headers().unchecked_into(), request, body }
    }

    /// Fires when the caller leaves.
    pub fn signal(&self) -> AbortSignal {
        self.request.signal()
    }

    /// The body, for passing on.
    pub fn unread_body(&self) -> Option<JsValue> {
        self.body.as_deref().map(|body| js_bytes(body).into()).or_else(|| self.request.body().map(Into::into))
    }

    fn length(&self) -> Option<u64> {
        self.header("content-length")?.parse().ok()
    }

    /// A client that is still sending would see a broken connection in place of the refusal.
    pub async fn discard_body(&self) -> Result<(), JsValue> {
        const MOST: u64 = 32 << 20;
        if let Some(body) = self.request.body().filter(|_| self.length().is_some_and(|length| length <= MOST))
        {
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
            match self.length() {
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
