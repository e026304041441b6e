//! Why a request failed, sorted by what can be done about it.

use std::time::Duration;

use echo_shared::{abridge, error::ApiError, language::Language, say};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Fault {
    pub kind: FaultKind,
    /// The engine's own words.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum FaultKind {
    NoCredential,
    /// The key is not one that the engine knows.
    KeyRefused,
    /// The key is real, but billing, a region or a permission is in the way.
    KeyUnusable,
    /// This key has no quota left for this model, for this long.
    Quota(Duration),
    /// The model is not in this key's tier.
    NoAllowance(Duration),
    /// A 429 that names no quota.
    Throttled,
    /// Overload, a timeout, a lost connection or a cut stream.
    Unavailable,
    ModelMissing,
    /// The engine no longer accepts a thought signature.
    Signature,
    TooLong,
    /// The model wrote a call that cannot be read.
    Malformed,
    /// The model wrote nothing.
    Empty,
    /// The request itself is refused, and would be again.
    Rejected,
    /// The account is restricted for breaking the provider's policy.
    Restricted,
    /// The model did not stop writing.
    Endless,
    /// The user's daily cap is spent. Both amounts are in millionths of a dollar.
    OverCap {
        cap: u64,
        spent: u64,
    },
}

impl FaultKind {
    pub fn because(self, detail: impl AsRef<str>) -> Fault {
        Fault { kind: self, detail: abridge(detail.as_ref().trim(), 600) }
    }

    /// Whether another level's model may do better.
    pub fn cascades(self) -> bool {
        use FaultKind::*;
        matches!(
            self,
            KeyUnusable
                | Quota(_)
                | NoAllowance(_)
                | Throttled
                | Unavailable
                | ModelMissing
                | Malformed
        )
    }

    /// How often the same request is worth sending again.
    pub(crate) fn retries(self) -> u32 {
        match self {
            Self::Unavailable | Self::Malformed => 2,
            Self::Throttled | Self::Empty => 1,
            _ => 0,
        }
    }

    pub(crate) fn depends_on_credential(self) -> bool {
        use FaultKind::*;
        matches!(self, KeyRefused | KeyUnusable | Quota(_) | NoAllowance(_) | Throttled)
    }

    pub(crate) fn needs_the_key_holder(self) -> bool {
        matches!(
            self,
            Self::KeyRefused | Self::KeyUnusable | Self::NoAllowance(_) | Self::Restricted
        )
    }

    fn status_and_code(self) -> (u16, &'static str) {
        match self {
            Self::NoCredential => (503, "no_credential"),
            Self::KeyRefused | Self::KeyUnusable | Self::Restricted => (502, "engine_credential"),
            Self::Quota(_) | Self::NoAllowance(_) | Self::Throttled => (429, "rate_limit_exceeded"),
            Self::Unavailable => (503, "engine_unavailable"),
            Self::ModelMissing => (502, "engine_model_missing"),
            Self::Signature | Self::Malformed | Self::Empty | Self::Endless => {
                (502, "engine_failed")
            }
            Self::OverCap { .. } => (429, "insufficient_quota"),
            Self::TooLong => (400, "context_length_exceeded"),
            Self::Rejected => (400, "engine_rejected"),
        }
    }

    /// What happened and what to do.
    fn advice(self, language: Language) -> String {
        match self {
            Self::NoCredential => say!(language,
                en: "ECHO has no key for Gemini. Paste one in a chat, or set GEMINI_API_KEY.",
                fr: "ECHO n'a pas de clé pour Gemini. Collez-en une dans une discussion, ou réglez GEMINI_API_KEY."),
            Self::KeyRefused => say!(language,
                en: "The engine refused the key. Replace it, then check with `echod doctor`.",
                fr: "Le moteur a refusé la clé. Remplacez-la, puis vérifiez avec `echod doctor`."),
            Self::KeyUnusable | Self::Restricted => say!(language,
                en: "The engine will not serve this key. Check the account's billing, region and standing.",
                fr: "Le moteur ne sert pas cette clé. Vérifiez la facturation, la région et l'état du compte."),
            Self::Quota(wait) => {
                let minutes = wait.as_secs().div_ceil(60);
                say!(language,
                    en: "The engine's quota is spent. Try again in {minutes} min, or add a key of another project.",
                    fr: "Le quota du moteur est épuisé. Réessayez dans {minutes} min, ou ajoutez la clé d'un autre projet.")
            }
            Self::NoAllowance(_) => say!(language,
                en: "This key's tier does not include the model. Turn billing on, or choose another model.",
                fr: "L'offre de cette clé n'inclut pas le modèle. Activez la facturation, ou choisissez un autre modèle."),
            Self::Throttled | Self::Unavailable => say!(language,
                en: "The engine is overloaded or out of reach. Try again in a moment.",
                fr: "Le moteur est surchargé ou injoignable. Réessayez dans un instant."),
            Self::ModelMissing => say!(language,
                en: "The engine does not have this model. Check the ECHO_MODEL_ settings with `echod doctor`.",
                fr: "Le moteur n'a pas ce modèle. Vérifiez les réglages ECHO_MODEL_ avec `echod doctor`."),
            Self::Signature | Self::Malformed | Self::Empty => say!(language,
                en: "The engine gave no usable answer. Try again, or reword the request.",
                fr: "Le moteur n'a pas donné de réponse exploitable. Réessayez, ou reformulez la demande."),
            Self::Endless => say!(language,
                en: "The engine would not stop writing, so ECHO stopped it. Ask again, for something shorter.",
                fr: "Le moteur n'arrêtait plus d'écrire, et ECHO l'a interrompu. Redemandez, en plus court."),
            Self::OverCap { cap, spent } => {
                let (cap, spent) = (cap as f64 / 1e6, spent as f64 / 1e6);
                say!(language,
                    en: "Your daily spending cap of ${cap} is reached (${spent:.4} spent). It starts again at midnight UTC, and the owner can raise it (ECHO_DAILY_CAP_USD).",
                    fr: "Votre plafond de dépense de {cap} $ par jour est atteint ({spent:.4} $ dépensés). Il repart à minuit UTC, et le propriétaire peut le relever (ECHO_DAILY_CAP_USD).")
            }
            Self::TooLong => say!(language,
                en: "The request does not fit in the model's window, even compacted. Shorten it, or start a new chat.",
                fr: "La demande dépasse la fenêtre du modèle, même compactée. Raccourcissez-la, ou ouvrez une autre discussion."),
            Self::Rejected => say!(language,
                en: "The engine refused the request. Correct what it names, then send it again.",
                fr: "Le moteur a refusé la demande. Corrigez ce qu'il signale, puis renvoyez-la."),
        }
    }
}

impl Fault {
    pub fn explain(&self, language: Language) -> ApiError {
        let (status, code) = self.kind.status_and_code();
        let mut message = self.kind.advice(language);
        if !self.detail.is_empty() {
            message += &format!(" ({})", self.detail);
        }
        let retry_after_seconds = match self.kind {
            FaultKind::Quota(wait) => Some(wait.as_secs().max(1)),
            _ => None,
        };
        ApiError { retry_after_seconds, ..ApiError::new(status, code, message) }
    }
}
