"""Text to speech and back through echod, with real models. Run by voice.sh."""

import os
import re
import sys
import tempfile
from pathlib import Path

from openai import BadRequestError, OpenAI

from processes import Service, clean_environment, free_port

KEY = "the-key-of-this-conversation"
SENTENCES = ["Please remind me to water the garden on Monday morning.", "What is the weather like in London today?"]


def words(text):
    return re.findall(r"[a-z]+", text.lower())


def speak_and_listen(client):
    for sentence in SENTENCES:
        sound = client.audio.speech.create(model="tts-1", voice="alloy", input=sentence, response_format="wav").read()
        heard = client.audio.transcriptions.create(model="whisper-1", file=("a.wav", sound), language="en").text
        print(f"said:  {sentence} ({len(sound)} bytes)\nheard: {heard}")
        # The voice varies from run to run, and the model is the smallest.
        assert len(set(words(sentence)) - set(words(heard))) <= 2
    try:
        client.audio.transcriptions.create(model="whisper-1", file=("cut.wav", sound[:20]))
    except BadRequestError as refusal:
        print(f"a cut file: {refusal.body['message']}")
    else:
        raise AssertionError("a cut file was not refused")


def main(model, folder):
    whisper_port, piper_port, echo_port = free_port(), free_port(), free_port()
    whisper_url, piper_url, echo_url = (f"http://127.0.0.1:{port}" for port in (whisper_port, piper_port, echo_port))
    whisper = ["whisper-server", "-m", model, "--host", "127.0.0.1", "--port", str(whisper_port), "-t", "1"]
    whisper += ["--inference-path", "/v1/audio/transcriptions", "--language", "auto"]
    piper = [sys.executable, Path(__file__).resolve().with_name("piper_server.py"), str(piper_port)]
    environment = clean_environment(
        ECHO_LISTEN=f"127.0.0.1:{echo_port}",
        ECHO_DATA_DIR=str(folder / "data"),
        ECHO_API_KEY=KEY,
        ECHO_EMBEDDINGS="off",
        ECHO_TRANSCRIPTION_BASE_URL=f"{whisper_url}/v1",
        ECHO_SPEECH_BASE_URL=f"{piper_url}/v1",
        ECHO_SPEECH_VOICE="en_US-ljspeech-medium",
    )
    with (
        Service(whisper, f"{whisper_url}/health", folder / "whisper.log"),
        Service(piper, piper_url, folder / "piper.log"),
        Service([os.path.abspath(os.environ["ECHOD"])], f"{echo_url}/health", folder / "echod.log", environment),
    ):
        speak_and_listen(OpenAI(base_url=f"{echo_url}/v1", api_key=KEY, max_retries=0))
    print("3 passed, 0 failed")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
