use std::{fmt, io};

use super::Limit;

/// Why a def stopped early. It has then performed a prefix of its effects. A forged or malformed
/// message is not an error: the def's own result reports that.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The network failed to send or receive.
    Network(io::Error),
    /// The source of randomness failed.
    Random,
    /// A host function failed.
    Host(Box<dyn std::error::Error + Send + Sync>),
    /// The configuration has no value for this name, at these indices.
    Missing {
        /// The name, as the Owl program spells it.
        name: &'static str,
        /// Its session and peer indices.
        indices: Vec<u64>,
    },
    /// The name has a value at these indices already.
    AlreadySet,
    /// A session belongs to another party, or its number has been used; or a result is passed back
    /// to another party, or at other indices.
    WrongSession,
    /// An argument or a table's first entry is not what the Owl program asks for. The def has done
    /// nothing.
    Argument(&'static str),
    /// A value does not fit the format that the program gives it.
    Misfit,
    /// A key, nonce or group element has the wrong length.
    Length,
    /// A Diffie-Hellman result is zero: the peer's element has small order.
    WeakElement,
    /// A counter, an integer or a message has grown too large.
    Overflow,
    /// A key is unfit for its name, for this reason.
    BadKey(String),
    /// The use of a long-term key could not be written to the [ledger](super::ledger), so the key
    /// was not used.
    Ledger(io::Error),
    /// The def read a count, and then came to a key that another party has had it for. The counter
    /// has moved on, so the def can be called again.
    CountTaken,
    /// The def has a `once` goal, and this session, count or table key has been accepted before:
    /// by this party, or by another that had the same keys.
    Replayed,
    /// A key has reached one of its cipher's limits.
    KeyExhausted(Limit),
    /// A generated key, a session or a generator was inherited through `fork`, and the parent may
    /// still use it.
    Forked,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Network(cause) => write!(f, "the network failed: {cause}"),
            Self::Random => f.write_str("the source of randomness failed"),
            Self::Host(cause) => write!(f, "a host function failed: {cause}"),
            Self::Missing { name, indices } if indices.is_empty() => {
                write!(f, "no value is configured for `{name}`")
            }
            Self::Missing { name, indices } => {
                write!(f, "no value is configured for `{name}` at {indices:?}")
            }
            Self::AlreadySet => f.write_str("the name has a value at these indices already"),
            Self::WrongSession => f.write_str(
                "a session or a result is another's, or a session's number has been used",
            ),
            Self::Argument(asked) => f.write_str(asked),
            Self::Misfit => f.write_str("a value does not fit its format"),
            Self::Length => f.write_str("a key, nonce or group element has the wrong length"),
            Self::WeakElement => f.write_str("a Diffie-Hellman element has small order"),
            Self::Overflow => f.write_str("a counter, an integer or a message is too large"),
            Self::BadKey(reason) => f.write_str(reason),
            Self::Ledger(cause) => write!(
                f,
                "a key's use cannot be recorded: {cause}. The ledger must be a writable folder \
                 that outlasts this process: name one in OWL_LEDGER, or call \
                 `runtime::ledger::install`. If a ledger is lost, replace its keys"
            ),
            Self::CountTaken => {
                f.write_str("another party has had this count for this key; call the def again")
            }
            Self::Replayed => {
                f.write_str("this session or message has been accepted before, and counts once")
            }
            Self::KeyExhausted(limit) => f.write_str(match limit {
                Limit::RandomNonces => {
                    "this key has had as many random nonces as is safe; replace it"
                }
                Limit::Blocks => "this key has encrypted as much as is safe; replace it",
                Limit::Forgeries => {
                    "this key has met as many forged messages as is safe; replace it"
                }
            }),
            Self::Forked => f.write_str(
                "a generated key, a session or a generator was inherited through `fork`; make it \
                 after forking, or load the key with `from_bytes`",
            ),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::Network(cause)
    }
}
