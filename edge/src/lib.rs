//! The Worker. `host` and `routes` are plain Rust, and reach the world only through the traits of
//! [`host::ports`]; `platform` implements those on Cloudflare.

// Workers have one thread, so no future here needs to be `Send`.
#![allow(async_fn_in_trait)]

pub mod host;
#[cfg(target_arch = "wasm32")]
mod platform;
pub mod routes;
