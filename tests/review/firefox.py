"""An installed Firefox, driven over WebDriver BiDi. Playwright drives only a build of its own."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

PROGRAM = shutil.which("firefox") or shutil.which("firefox-esr")
_ENTER = "\ue007"
_WAIT = """new Promise((resolve, reject) => {
    const end = Date.now() + 60000;
    (function look() {
        const value = document.querySelector("#main[aria-busy=false]") && (%s);
        if (value) resolve(JSON.stringify(value));
        else if (Date.now() > end) reject(new Error(document.body.innerText));
        else setTimeout(look, 20);
    })();
})"""


class Tab:
    def __init__(self, socket):
        self._socket, self._ids = socket, count(1)
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.setViewport", context=self.context, viewport={"width": 1400, "height": 860})

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(timeout=120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, address):
        self.send("browsingContext.navigate", context=self.context, url=address, wait="complete")
        self.until("true")

    def until(self, expression):
        """Its value, once the view has come and the value is truthy."""
        target = {"context": self.context}
        answer = self.send("script.evaluate", expression=_WAIT % expression, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def text(self, selector):
        return self.until(f"document.querySelector({json.dumps(selector)})?.textContent")

    def type(self, text):
        keys = [{"type": way, "value": key} for key in text.replace("\n", _ENTER) for way in ("keyDown", "keyUp")]
        self.send("input.performActions", context=self.context, actions=[{"type": "key", "id": "k", "actions": keys}])

    def click(self, selector, times=1):
        place = "(e => e && (e.scrollIntoView({block: 'nearest'}), e.getClientRects()[0]))"
        box = self.until(f"{place}(document.querySelector({json.dumps(selector)}))")
        steps = [{"type": "pointerMove", "x": round(box["x"] + 3), "y": round(box["y"] + box["height"] / 2)}]
        steps += [{"type": way, "button": 0} for way in ("pointerDown", "pointerUp")] * times
        mouse = {"type": "pointer", "id": "m", "actions": steps}
        self.send("input.performActions", context=self.context, actions=[mouse])


@contextmanager
def firefox_tab(profile):
    """Under remote control, Firefox turns its own updates and telemetry off."""
    command = [PROGRAM, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None, max_size=None, open_timeout=60) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
