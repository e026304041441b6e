"""A Piper voice behind OpenAI's speech route, which Piper's own server does not have."""

import io
import json
import sys
import wave
from http.server import BaseHTTPRequestHandler, HTTPServer

import onnxruntime
from huggingface_hub import hf_hub_download
from piper import PiperVoice

NAME = "en_US-ljspeech-medium"


def load():
    onnxruntime.disable_telemetry_events()
    path = f"en/en_US/ljspeech/medium/{NAME}.onnx"
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", path + end) for end in ("", ".json")))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply("text/plain", b"ready")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if (self.path, request["voice"], request["response_format"]) != ("/v1/audio/speech", NAME, "wav"):
            return self.send_error(400)
        sound = io.BytesIO()
        with wave.open(sound, "wb") as file:
            voice.synthesize_wav(request["input"], file)
        self.reply("audio/wav", sound.getvalue())

    def reply(self, kind, body):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    voice = load()
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
