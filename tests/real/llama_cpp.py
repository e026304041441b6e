"""echod with the official client and a real model: a chat, then a memory. Run by llama-cpp.sh."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from openai import OpenAI

from processes import Service, clean_environment, free_port
from scripted import request

KEY = "the-key-of-this-conversation"
QUESTIONS = ["My cat is called Pixel. Greet her.", "What is the capital of Italy?", "What is my cat called?"]


def ask(client, messages):
    stream = client.chat.completions.create(
        model="echo",
        messages=messages,
        stream=True,
        stream_options={"include_usage": True},
        temperature=0,
        max_tokens=60,
    )
    chunks = list(stream)
    text = "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
    return text, chunks[-1].usage


def converse(echod, client):
    messages, previous_prompt = [], 0
    for question in QUESTIONS:
        if question == QUESTIONS[-1]:
            print("kill -9, and a new start")
            echod.kill()
            echod.start()
        messages.append({"role": "user", "content": question})
        text, usage = ask(client, messages)
        cached = usage.prompt_tokens_details.cached_tokens
        print(f"> {question}\n{text}\n({usage.prompt_tokens} prompt tokens, {cached} from llama.cpp's cache)")
        assert cached >= previous_prompt, "the prompt did not start with the previous one"
        messages.append({"role": "assistant", "content": text})
        previous_prompt = usage.prompt_tokens
    assert "Pixel" in messages[-1]["content"], "the first turn did not reach the third"


def apply_a_memory(client, url):
    memory = {"text": "The user's boat is called Marguerite.", "level": 3}
    request("POST", f"{url}/api/memories", memory, {"authorization": f"Bearer {KEY}"})
    text, _ = ask(client, [{"role": "user", "content": "What is my boat called?"}])
    print(f"> What is my boat called?\n{text}")
    assert "Marguerite" in text, "the memory did not reach a new chat"


def main(model, folder):
    llama_port, echo_port = free_port(), free_port()
    llama_url, echo_url = f"http://127.0.0.1:{llama_port}", f"http://127.0.0.1:{echo_port}"
    llama = ["llama-server", "-m", model, "--host", "127.0.0.1", "--port", str(llama_port)]
    llama += ["-c", "4096", "-np", "1", "--jinja", "--offline"]
    environment = clean_environment(
        ECHO_LISTEN=f"127.0.0.1:{echo_port}",
        ECHO_DATA_DIR=str(folder / "data"),
        ECHO_API_KEY=KEY,
        ECHO_OPENAI_BASE_URL=f"{llama_url}/v1",
        ECHO_EMBEDDINGS="off",
    )
    program = os.path.abspath(os.environ["ECHOD"])
    with (
        Service(llama, f"{llama_url}/health", folder / "llama.log"),
        Service([program], f"{echo_url}/health", folder / "echod.log", environment) as echod,
    ):
        client = OpenAI(base_url=f"{echo_url}/v1", api_key=KEY, max_retries=0)
        converse(echod, client)
        apply_a_memory(client, echo_url)
        for command in ("doctor", "verify"):
            subprocess.run([program, command], env=environment, cwd=folder, check=True)
    print("2 passed, 0 failed")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
