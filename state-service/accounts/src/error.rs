//! Why something about an account is refused, in words for the person.

use echo_shared::{abridge, error::ApiError, language::Language, say};
use echo_store::StoreError;

use crate::{
    keys::MOST_KEYS,
    passwords::{LONGEST_PASSWORD, SHORTEST_PASSWORD},
    profiles::{LONGEST_LOGIN, LONGEST_NAME},
};

#[derive(Debug)]
pub enum AccountError {
    WrongPassword,
    WrongCurrentPassword,
    TooManyAttempts { seconds: u64 },
    Busy,
    SpentLink,
    BadPassword,
    BadLogin,
    LoginTaken,
    BadName,
    TooManyKeys,
    OwnerStays,
    NoGoogle,
    UnknownRedirect,
    GoogleRefused(String),
    Store(StoreError),
}

impl From<StoreError> for AccountError {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl AccountError {
    /// A failure of the store is handed back, since its words are not for clients.
    pub fn explain(self, language: Language) -> Result<ApiError, StoreError> {
        let about = |param: &str, error| ApiError { param: Some(param.to_owned()), ..error };
        let invalid = |param, message| about(param, ApiError::new(400, "invalid_request", message));
        Ok(match self {
            Self::WrongPassword => {
                let message = say!(language,
                    en: "The login or the password is wrong. If you have lost it, the owner can reset it.",
                    fr: "L'identifiant ou le mot de passe est faux. Si vous l'avez perdu, le propriétaire peut le réinitialiser.");
                ApiError::new(401, "wrong_password", message)
            }
            Self::WrongCurrentPassword => {
                let message = say!(language,
                    en: "The current password is missing or wrong.",
                    fr: "Le mot de passe actuel manque ou est faux.");
                about("current", ApiError::new(403, "wrong_password", message))
            }
            Self::TooManyAttempts { seconds } => {
                let minutes = seconds.div_ceil(60);
                let message = say!(language,
                    en: "Too many attempts have failed. Try again in {minutes} min.",
                    fr: "Trop de tentatives ont échoué. Réessayez dans {minutes} min.");
                let error = ApiError::new(429, "too_many_attempts", message);
                ApiError { retry_after_seconds: Some(seconds), ..error }
            }
            Self::Busy => {
                let message = say!(language,
                    en: "Many people are signing in. Try again in a moment.",
                    fr: "Beaucoup de personnes se connectent. Réessayez dans un instant.");
                ApiError { retry_after_seconds: Some(2), ..ApiError::new(503, "busy", message) }
            }
            Self::SpentLink => {
                let message = say!(language,
                    en: "This link was used already, or has expired. Get another with !cockpit in a chat, or from the owner (echod user link).",
                    fr: "Ce lien a déjà servi ou a expiré. Obtenez-en un autre avec !cockpit dans une discussion, ou auprès du propriétaire (echod user link).");
                ApiError::new(401, "spent_link", message)
            }
            Self::BadPassword => {
                let message = say!(language,
                    en: "A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.",
                    fr: "Un mot de passe compte de {SHORTEST_PASSWORD} à {LONGEST_PASSWORD} caractères.");
                invalid("password", message)
            }
            Self::BadLogin => {
                let message = say!(language,
                    en: "A login starts with a letter or a digit, has at most {LONGEST_LOGIN} letters, digits and . _ - + @, and is not an id such as user_2.",
                    fr: "Un identifiant commence par une lettre ou un chiffre, compte au plus {LONGEST_LOGIN} lettres, chiffres et . _ - + @, et n'est pas un numéro comme user_2.");
                invalid("login", message)
            }
            Self::LoginTaken => {
                let message = say!(language,
                    en: "This login is taken. Choose another.",
                    fr: "Cet identifiant est déjà pris. Choisissez-en un autre.");
                about("login", ApiError::new(409, "login_taken", message))
            }
            Self::BadName => {
                let message = say!(language,
                    en: "A name is one line, of at most {LONGEST_NAME} characters.",
                    fr: "Un nom tient sur une ligne, en {LONGEST_NAME} caractères au plus.");
                invalid("name", message)
            }
            Self::TooManyKeys => {
                let message = say!(language,
                    en: "You have {MOST_KEYS} keys. Revoke one first.",
                    fr: "Vous avez {MOST_KEYS} clés. Révoquez-en une d'abord.");
                ApiError::new(409, "too_many_keys", message)
            }
            Self::OwnerStays => {
                let message = say!(language,
                    en: "The owner's account cannot be deleted.",
                    fr: "Le compte du propriétaire ne peut pas être supprimé.");
                ApiError::new(409, "owner_stays", message)
            }
            Self::NoGoogle => {
                let message = say!(language,
                    en: "Sign-in to Google is not set up. The operator sets ECHO_GOOGLE_CLIENT_ID and ECHO_GOOGLE_CLIENT_SECRET.",
                    fr: "La connexion à Google n'est pas configurée. L'exploitant règle ECHO_GOOGLE_CLIENT_ID et ECHO_GOOGLE_CLIENT_SECRET.");
                ApiError::new(409, "google_not_configured", message)
            }
            Self::UnknownRedirect => {
                let message = say!(language,
                    en: "This address ends no sign-in that is under way: it is cut, used or too old. Start signing in to Google again.",
                    fr: "Cette adresse ne termine aucune connexion en cours : elle est tronquée, déjà utilisée ou trop ancienne. Recommencez la connexion à Google.");
                invalid("redirect", message)
            }
            Self::GoogleRefused(cause) => {
                let cause = abridge(&cause, 200);
                let message = say!(language,
                    en: "Google did not sign you in ({cause}). Start again; if it fails again, the operator should check the OAuth client.",
                    fr: "Google n'a pas accordé la connexion ({cause}). Recommencez ; en cas de nouvel échec, l'exploitant doit vérifier le client OAuth.");
                ApiError::new(400, "google_refused", message)
            }
            Self::Store(error) => return Err(error),
        })
    }
}
