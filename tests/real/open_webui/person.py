"""Someone in front of Open WebUI, with a browser profile of their own."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

PASSWORD = "the-password-of-this-test"
PATIENCE_MS = 120_000

expect.set_options(timeout=PATIENCE_MS)


class Person:
    def __init__(self, browser, url, email, time_zone):
        self.context = browser.new_context(base_url=url, timezone_id=time_zone, locale="en-US")
        self.context.set_default_timeout(PATIENCE_MS)
        self.outside_requests = []
        self.context.route(lambda address: urlsplit(address).hostname != "127.0.0.1", self.refuse)
        self.page = self.context.new_page()
        self.page.goto("/auth")
        self.page.locator("#email").fill(email)
        self.page.locator("#password").fill(PASSWORD)
        self.page.get_by_role("button", name="Sign in").click()
        expect(self.page.locator("#chat-input")).to_be_visible()

    def refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def attach(self, path):
        with self.page.expect_response(lambda response: "/process/status" in response.url) as processing:
            self.page.locator("input[type=file][multiple]").first.set_input_files(path)
        processing.value.finished()

    def send(self, text):
        self.page.locator("#chat-input").fill(text)
        self.page.locator("#send-message-button").click()

    def answer(self):
        return self.page.locator(".chat-assistant").last

    def wait_for(self, text):
        """Until the last answer has this text, and is finished."""
        expect(self.answer()).to_contain_text(text)
        expect(self.regenerate_button()).to_be_visible()

    def regenerate_button(self):
        message = self.page.locator("[id^=message-]").filter(has=self.page.locator(".chat-assistant")).last
        return message.get_by_label("Regenerate")

    def regenerate(self):
        self.regenerate_button().click()
        self.page.get_by_text("Try Again").click()
