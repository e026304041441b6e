//! Voice, as the settings ask for it.

use clap::Args;
use echo_engine::{Credential, Engine, SpeechServer, Voice};
use echo_shared::secret::Secret;
use url::Url;

use crate::settings::web_address;

#[derive(Args, Clone)]
pub struct VoiceSettings {
    /// An OpenAI-compatible speech server, in place of Gemini (ends in /v1)
    #[arg(long, env = "ECHO_SPEECH_BASE_URL", value_parser = web_address)]
    speech_base_url: Option<Url>,

    /// Another such server for transcription, like whisper.cpp [default: ECHO_SPEECH_BASE_URL]
    #[arg(long, env = "ECHO_TRANSCRIPTION_BASE_URL", value_parser = web_address)]
    transcription_base_url: Option<Url>,

    /// The key of those servers, if they want one
    #[arg(long, env = "ECHO_SPEECH_API_KEY", hide_env_values = true)]
    pub speech_api_key: Option<Secret>,

    /// The model that transcribes [default: ZEPHYR's on Gemini, whisper-1 on a server]
    #[arg(long, env = "ECHO_TRANSCRIPTION_MODEL")]
    pub transcription_model: Option<String>,

    /// The model that speaks [default: gemini-3.8-flash-lite-tts on Gemini, tts-1 on a server]
    #[arg(long, env = "ECHO_SPEECH_MODEL")]
    pub speech_model: Option<String>,

    /// The voice [default: Kore on Gemini, alloy on a server]
    #[arg(long, env = "ECHO_SPEECH_VOICE")]
    pub speech_voice: Option<String>,
}

impl VoiceSettings {
    pub fn back_ends(&self) -> impl Iterator<Item = Url> {
        [self.speech_base_url.clone(), self.transcription_base_url.clone()].into_iter().flatten()
    }
}

/// The operator's servers. Without one, the engine serves if it can, so that sound goes to
/// Google only where the chats do.
pub struct Voices {
    transcriber: Option<SpeechServer>,
    speaker: Option<SpeechServer>,
}

impl Voices {
    pub fn new(settings: &VoiceSettings, client: &reqwest::Client) -> Self {
        let VoiceSettings { speech_base_url, transcription_base_url, speech_api_key, .. } =
            settings;
        let server = |url: &Url| SpeechServer {
            client: client.clone(),
            base_url: url.to_string(),
            credential: Credential::of_operator("ECHO_SPEECH_API_KEY", speech_api_key.clone()),
        };
        Self {
            transcriber: transcription_base_url.as_ref().or(speech_base_url.as_ref()).map(server),
            speaker: speech_base_url.as_ref().map(server),
        }
    }

    pub fn transcriber<'a>(&'a self, engine: &'a dyn Engine) -> Option<&'a dyn Voice> {
        self.transcriber.as_ref().map(|server| server as &dyn Voice).or_else(|| engine.voice())
    }

    pub fn speaker<'a>(&'a self, engine: &'a dyn Engine) -> Option<&'a dyn Voice> {
        self.speaker.as_ref().map(|server| server as &dyn Voice).or_else(|| engine.voice())
    }

    pub fn speaks_on_a_server(&self) -> bool {
        self.speaker.is_some()
    }
}
