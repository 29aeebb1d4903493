//! A client's side of A2A, as the tester uses it. Whoever calls supplies the [`Transport`].

pub mod audit;
pub mod auth;
mod call;
mod conversation;
mod curl;
mod departures;
pub mod discovery;
pub mod oauth;
pub mod relay;
mod reply;
mod stream;
mod trouble;

pub use call::{Call, Target};
pub use conversation::{Conversation, Entry};
pub use curl::curl;
pub use departures::departures;
pub use reply::{Refusal, read_reply};
pub use stream::{Frame, Frames};
pub use trouble::{Layer, Offer, Trouble};

use crate::protocol::http::{Request, Response};

/// Makes a request, and reads the whole answer.
pub trait Transport {
    fn send(&self, request: Request) -> impl Future<Output = Result<Response, Trouble>>;
}
