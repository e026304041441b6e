//! What ECHO's code answers about ways in: to the cockpit, and to an engine.

use echo_engine::Credential;
use echo_shared::{error::ApiError, say, secret::Secret};
use echo_store::secrets::SecretKind;

use crate::{Cortex, Scope, store_failure};

pub(crate) async fn cockpit(
    cortex: &Cortex,
    scope: &Scope,
    may_sign_in: bool,
) -> Result<String, ApiError> {
    let Some(doorman) = cortex.parts.doorman.as_ref().filter(|_| may_sign_in) else {
        return Ok(say!(scope.language,
            en: "A personal key, a background run or a chat in the cockpit gets no sign-in link. Use your password, or ask the owner for a link.",
            fr: "Une clé personnelle, une tâche de fond ou une discussion du cockpit ne reçoit pas de lien de connexion. Utilisez votre mot de passe, ou demandez un lien au propriétaire."));
    };
    let link = doorman.cockpit_link(&scope.store).await.map_err(store_failure)?;
    let link = link.expose();
    Ok(say!(scope.language,
        en: "[Open your cockpit]({link})\n\nThis link signs you in to your account. It works once, within ten minutes: give it to nobody.",
        fr: "[Ouvrir votre cockpit]({link})\n\nCe lien vous connecte à votre compte. Il sert une seule fois, dans les dix minutes : ne le donnez à personne."))
}

pub(crate) fn how_to_get_a_key(cortex: &Cortex, scope: &Scope, may_sign_in: bool) -> String {
    let language = scope.language;
    let mut words = say!(language,
        en: "ECHO has no engine yet. Choose one:\n\n\
             - **Gemini**: create a key at https://aistudio.google.com/apikey and paste it here. ECHO checks it, keeps it encrypted, and never shows it to the model.\n\
             - **Your own server** (llama.cpp, Ollama, vLLM): the owner chooses it in the cockpit, or starts `echod` with `ECHO_OPENAI_BASE_URL=http://127.0.0.1:8080/v1`.",
        fr: "ECHO n'a pas encore de moteur. Au choix :\n\n\
             - **Gemini** : créez une clé sur https://aistudio.google.com/apikey et collez-la ici. ECHO la vérifie, la garde chiffrée et ne la montre jamais au modèle.\n\
             - **Votre propre serveur** (llama.cpp, Ollama, vLLM) : le propriétaire le choisit dans le cockpit, ou lance `echod` avec `ECHO_OPENAI_BASE_URL=http://127.0.0.1:8080/v1`.");
    let doorman = cortex.parts.doorman.as_ref().filter(|_| may_sign_in);
    if let Some(link) = doorman.and_then(|doorman| doorman.google_link(scope.store.user())) {
        let link = link.expose();
        words += &say!(language,
            en: "\n- **Gemini, with your Google account**: [sign in to Google]({link}). If you then land on a page that does not load, paste its address here.",
            fr: "\n- **Gemini, avec votre compte Google** : [connectez-vous à Google]({link}). Si vous arrivez ensuite sur une page qui ne se charge pas, collez son adresse ici.");
    }
    if cortex.parts.local.is_some() {
        words += &say!(language,
            en: "\n- **No key at all**: choose the model `echo-local`. It runs on this server and is very weak, but lets you try ECHO.",
            fr: "\n- **Sans aucune clé** : choisissez le modèle `echo-local`. Il tourne sur ce serveur et reste très faible, mais permet d'essayer ECHO.");
    }
    words
}

pub(crate) async fn finish_google(cortex: &Cortex, scope: &Scope, address: &str) -> String {
    let Some(doorman) = &cortex.parts.doorman else {
        return how_to_get_a_key(cortex, scope, false);
    };
    match doorman.finish_google(scope.store.user(), address, scope.language).await {
        Ok(()) => say!(scope.language,
            en: "You are signed in to Google. What would you like to do?",
            fr: "La connexion à Google a réussi. Que voulez-vous faire ?"),
        Err(error) => error.message,
    }
}

/// Checks each key with the engine, and keeps those that work in place of the user's old ones.
pub(crate) async fn adopt(scope: &Scope, keys: Vec<Secret>) -> Result<String, ApiError> {
    let (mut working, mut refusal) = (Vec::new(), None);
    for key in keys {
        let credential = Credential::own("", scope.store.user(), key.clone());
        match scope.dispatcher.engine().list_models(&credential).await {
            Ok(_) => working.push(key),
            Err(fault) => refusal = Some(fault.detail),
        }
    }
    if let Some(cause) = refusal.filter(|_| working.is_empty()) {
        let cause = scope.masker().mask(&cause);
        return Ok(say!(scope.language,
            en: "The check of this key failed, so it was not kept ({cause}). Verify it at https://aistudio.google.com/apikey and paste it again.",
            fr: "La vérification de cette clé a échoué : elle n'a pas été gardée ({cause}). Contrôlez-la sur https://aistudio.google.com/apikey et collez-la de nouveau."));
    }
    let kept = scope
        .store
        .write(move |space| space.replace_secrets(SecretKind::GeminiKey, "pasted", &working));
    kept.await.map_err(store_failure)?;
    Ok(say!(scope.language,
        en: "Your key works, and is now kept encrypted. Your chat client may still show it: delete that message if you can. What would you like to do?",
        fr: "Votre clé fonctionne et elle est désormais gardée chiffrée. Votre application l'affiche peut-être encore : supprimez ce message si vous le pouvez. Que voulez-vous faire ?"))
}
