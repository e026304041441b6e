//! What a turn needs to know of its user.

use echo_engine::{Credential, Origin};
use echo_shared::{
    hash::{Digest, Hasher},
    level::Level,
    mask::{GOOGLE_KEY_MASK, Masker, TOKEN_MASK},
    secret::{Secret, placeholder},
};
use echo_store::{
    Result, Space,
    secrets::{SecretKind, StoredSecret},
};
use jiff::civil::Date;
use parking_lot::RwLock;

use crate::Settings;

/// Local servers take keys such as `none`, which must not be masked wherever they stand.
const SHORTEST_MASKED_KEY: usize = 16;

pub(crate) struct Account {
    pub secrets: Secrets,
    pub highest_level: Level,
    pub daily_cap_usd: Option<f64>,
    /// The day, and what the store has of its spending, in dollars.
    pub spent: (Date, f64),
}

impl Account {
    pub fn load(space: Space<'_>, settings: &Settings) -> Result<Self> {
        let limits = space.limits()?;
        Ok(Self {
            secrets: Secrets::load(space, &settings.operator_secrets)?,
            highest_level: limits.highest_level.unwrap_or(Level::Prometheus),
            daily_cap_usd: limits.daily_cap_usd.or(settings.daily_cap_usd),
            spent: (space.today(), space.spent_today_usd()?),
        })
    }
}

/// The operator's keys, which are masked for every user.
#[derive(Default)]
pub struct OperatorSecrets(RwLock<OperatorKeys>);

#[derive(Default)]
struct OperatorKeys {
    known: Vec<(Secret, String)>,
    /// Built once, for all the turns of users who have no secret of their own.
    masker: Masker,
}

impl OperatorSecrets {
    pub(crate) fn add(&self, keys: impl IntoIterator<Item = Secret>) {
        let OperatorKeys { known, masker } = &mut *self.0.write();
        for key in keys.into_iter().filter(|key| key.expose().len() >= SHORTEST_MASKED_KEY) {
            if known.iter().all(|(other, _)| *other != key) {
                known.push((key.clone(), mask_of(&key)));
            }
        }
        *masker = Masker::knowing(known.clone());
    }
}

impl FromIterator<Secret> for OperatorSecrets {
    fn from_iter<I: IntoIterator<Item = Secret>>(keys: I) -> Self {
        let secrets = Self::default();
        secrets.add(keys);
        secrets
    }
}

fn mask_of(key: &Secret) -> String {
    match Masker::default().mask(key.expose()).as_ref() {
        GOOGLE_KEY_MASK => GOOGLE_KEY_MASK.to_owned(),
        _ => TOKEN_MASK.to_owned(),
    }
}

/// A user's secrets at one moment, and the masker that knows them all.
#[derive(Clone)]
pub struct Secrets {
    vault: Vec<StoredSecret>,
    credentials: Vec<Credential>,
    masker: Masker,
    own_masker: Masker,
    digest: Digest,
}

impl Secrets {
    pub(crate) fn load(space: Space<'_>, of_operator: &OperatorSecrets) -> Result<Self> {
        let mut known = Vec::new();
        let (mut vault, mut credentials) = (Vec::new(), Vec::new());
        for secret in space.secrets()? {
            match secret.label.kind {
                SecretKind::Vault => {
                    known.push((secret.value.clone(), placeholder(&secret.label.name)));
                    vault.push(secret);
                }
                kind @ (SecretKind::GeminiKey | SecretKind::GoogleToken) => {
                    known.push((secret.value.clone(), mask_of(&secret.value)));
                    let origin =
                        if kind == SecretKind::GeminiKey { Origin::OwnKey } else { Origin::SignIn };
                    let own = Credential::own(&secret.label.name, space.user(), secret.value);
                    credentials.push(Credential { origin, ..own });
                }
                SecretKind::McpToken => known.push((secret.value, TOKEN_MASK.to_owned())),
                // Its key is among the operator's.
                SecretKind::Engine => {}
                SecretKind::Push | SecretKind::McpSignIn => {}
            }
        }
        let of_operator = of_operator.0.read();
        let masker = match known.is_empty() {
            true => of_operator.masker.clone(),
            false => Masker::knowing(known.iter().chain(&of_operator.known).cloned()),
        };
        let add =
            |hash: Hasher, (value, mask): &(Secret, String)| hash.field(value.expose()).field(mask);
        let digest = known.iter().fold(Hasher::new("secrets"), add).finish();
        Ok(Self { vault, credentials, masker, own_masker: Masker::knowing(known), digest })
    }

    /// A user's own ways in to an engine.
    pub fn credentials_in(space: Space<'_>) -> Result<Vec<Credential>> {
        Ok(Self::load(space, &OperatorSecrets::default())?.credentials)
    }

    /// The Identity Vault, by name.
    pub fn vault(&self) -> &[StoredSecret] {
        &self.vault
    }

    pub fn masker(&self) -> &Masker {
        &self.masker
    }

    /// Leaves the operator's keys out. What a stream holds back shows how a known value starts, so
    /// a user could otherwise have those keys spelled out, letter by letter.
    pub(crate) fn stream_masker(&self) -> &Masker {
        &self.own_masker
    }

    /// Changes whenever the user's own secrets do. It must stay in memory.
    pub(crate) fn digest(&self) -> Digest {
        self.digest
    }

    pub(crate) fn credentials(&self) -> &[Credential] {
        &self.credentials
    }
}
