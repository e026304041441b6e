"""Signs in, refreshes and signs out against a real OAuth server. Run by oauth.sh."""

import json
import os
import sys
import tempfile
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError

from processes import Service, clean_environment, free_port

KEY = "the-key-of-this-conversation"
SERVER_PORT, ECHO_PORT = free_port(), free_port()
SERVER, ECHO = f"http://127.0.0.1:{SERVER_PORT}", f"http://127.0.0.1:{ECHO_PORT}"


class StopAtCallback(urllib.request.HTTPRedirectHandler):
    """A browser on another machine, which cannot follow the last redirect."""

    def redirect_request(self, request, file, code, message, headers, url):
        if not url.startswith(ECHO):
            return super().redirect_request(request, file, code, message, headers, url)


def call(method, url, body=None):
    data = json.dumps(body).encode() if body else None
    request = urllib.request.Request(url, data, {"Authorization": f"Bearer {KEY}"}, method=method)
    try:
        return json.loads(urllib.request.urlopen(request).read() or "null")
    except HTTPError as refusal:
        return json.load(refusal)


def ask(text="Hi"):
    request = {"model": "echo", "messages": [{"role": "user", "content": text}]}
    reply = call("POST", f"{ECHO}/v1/chat/completions", request)
    return reply["error"]["message"] if "error" in reply else reply["choices"][0]["message"]["content"]


def consent(url, account):
    """Fills in the server's two forms, and returns the address that it then redirects to."""
    browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor, StopAtCallback)
    page = browser.open(browser.open(url).url, f"prompt=login&login={account}&password=any".encode())
    try:
        browser.open(page.url, b"prompt=consent")
    except HTTPError as redirect:
        return redirect.headers["Location"]


def start():
    return call("POST", f"{ECHO}/api/google/start")["url"]


def by_loopback(_):
    assert b"You are signed in" in urllib.request.urlopen(consent(start(), "first")).read()
    assert ask() == "Hello, first."


def one_refresh_for_many_turns(echod):
    for refreshes, lose_token in enumerate([lambda: call("GET", f"{SERVER}/suite/expire"), lambda: restart(echod)], 1):
        lose_token()
        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(ask, ["Hi"] * 8)) == {"Hello, first."}
        assert call("GET", f"{SERVER}/suite/seen") == {"refreshes": refreshes, "revoked": 0}


def restart(echod):
    echod.kill()
    echod.start()


def a_withdrawn_consent_is_offered_again_in_the_chat(_):
    call("GET", f"{SERVER}/suite/withdraw")
    assert "sign in again" in ask()
    link = ask().split("[sign in to Google](")[1].split(")")[0]
    assert "You are signed in" in ask(consent(link, "second"))
    assert ask() == "Hello, second."


def signing_out_revokes(_):
    assert call("DELETE", f"{ECHO}/api/google") is None
    assert call("GET", f"{SERVER}/suite/seen")["revoked"] == 1


def a_code_is_useless_without_its_verifier(_):
    redirect = consent(start().replace("code_challenge=", "code_challenge=x"), "third")
    assert "invalid_grant" in call("POST", f"{ECHO}/api/google/finish", {"redirect": redirect})["error"]["message"]


def by_a_pasted_address(_):
    assert call("POST", f"{ECHO}/api/google/finish", {"redirect": consent(start(), "fourth")}) is None
    assert ask() == "Hello, fourth."


CASES = [
    by_loopback,
    one_refresh_for_many_turns,
    a_withdrawn_consent_is_offered_again_in_the_chat,
    signing_out_revokes,
    a_code_is_useless_without_its_verifier,
    by_a_pasted_address,
]


def main(server_script, folder):
    environment = clean_environment(
        ECHO_LISTEN=f"127.0.0.1:{ECHO_PORT}",
        ECHO_DATA_DIR=str(folder / "data"),
        ECHO_API_KEY=KEY,
        ECHO_LANGUAGE="en",
        ECHO_EMBEDDINGS="off",
        ECHO_GEMINI_BASE_URL=SERVER,
        ECHO_GOOGLE_CLIENT_ID="echo",
        ECHO_GOOGLE_CLIENT_SECRET="the-client-secret-of-this-suite",
        ECHO_GOOGLE_AUTH_URL=f"{SERVER}/auth",
        ECHO_GOOGLE_TOKEN_URL=f"{SERVER}/token",
    )
    with (
        Service(["node", server_script, str(SERVER_PORT)], f"{SERVER}/suite/seen", folder / "oauth.log"),
        Service([os.path.abspath(os.environ["ECHOD"])], f"{ECHO}/health", folder / "echod.log", environment) as echod,
    ):
        for case in CASES:
            case(echod)
            print(f"ok: {case.__name__.replace('_', ' ')}")
    print(f"{len(CASES)} passed, 0 failed")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
