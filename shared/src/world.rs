//! Time and randomness, which only the binary takes from the system.

use std::sync::Arc;

use jiff::Timestamp;

pub trait World: Send + Sync {
    fn now(&self) -> Timestamp;

    /// Fills `bytes` with randomness that is fit for keys.
    fn fill(&self, bytes: &mut [u8]);
}

pub type SharedWorld = Arc<dyn World>;

impl dyn World {
    pub fn random<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }

    /// A fresh identifier such as `chat_3f9a…`.
    pub fn random_id(&self, prefix: &str) -> String {
        format!("{prefix}_{}", hex::encode(self.random::<12>()))
    }
}
