//! Sends a request with its credential: a key, or the access token of a sign-in.

use echo_shared::{gemini::KEY_HEADER, secret::Secret};
use reqwest::RequestBuilder;

use super::{Gemini, errors};
use crate::{
    Credential, Fault, FaultKind, Origin, SignIn,
    transport::{self, Documents},
};

impl Gemini {
    pub(super) async fn send(
        &self,
        request: RequestBuilder,
        credential: &Credential,
    ) -> Result<Documents, Fault> {
        match (&credential.key, credential.origin, &self.sign_in) {
            (None, ..) => self.send_as_is(request).await,
            (_, Origin::SignIn, Some(sign_in)) => {
                self.send_signed_in(request, credential, &**sign_in).await
            }
            (_, Origin::SignIn, None) => Err(FaultKind::NoCredential.because("")),
            (Some(key), ..) => self.send_as_is(request.header(KEY_HEADER, key.expose())).await,
        }
    }

    /// A token can be revoked before its time, so one that is refused is renewed, once.
    async fn send_signed_in(
        &self,
        mut request: RequestBuilder,
        credential: &Credential,
        sign_in: &dyn SignIn,
    ) -> Result<Documents, Fault> {
        if let Some(project) = sign_in.project() {
            request = request.header("x-goog-user-project", project);
        }
        let (token, again) =
            (sign_in.access_token(credential.holder, None).await?, request.try_clone());
        match (self.send_with_token(request, credential, &token).await, again) {
            (Err(fault), Some(again)) if fault.kind == FaultKind::KeyRefused => {
                let token = sign_in.access_token(credential.holder, Some(&token)).await?;
                self.send_with_token(again, credential, &token).await
            }
            (outcome, _) => outcome,
        }
    }

    async fn send_with_token(
        &self,
        request: RequestBuilder,
        credential: &Credential,
        token: &Secret,
    ) -> Result<Documents, Fault> {
        let sent = self.send_as_is(request.bearer_auth(token.expose())).await;
        sent.map_err(|fault| {
            Credential { key: Some(token.clone()), ..credential.clone() }.redact(fault)
        })
    }

    async fn send_as_is(&self, request: RequestBuilder) -> Result<Documents, Fault> {
        transport::send(request, |status, body| {
            errors::classify_body(status, body, self.world.now())
        })
        .await
    }
}
