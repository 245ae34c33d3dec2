"""A webhook on loopback, for Apprise."""

import json

from support.web import plain

SECRET = "hook-s3cret"


class Hook:
    def __init__(self, web):
        self.messages, self.status = [], 200
        self.url = web.site({f"/{SECRET}": self.receive}).origin.replace("http", "json") + f"/{SECRET}"

    def receive(self, hit):
        if self.status == 200:
            self.messages.append(json.loads(hit.body))
        return plain("", self.status)

    def take(self):
        taken, self.messages = [f"{m['title']}\n{m['message']}" for m in self.messages], []
        return taken
