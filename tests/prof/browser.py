"""Headless Chromium, driven over the pipe of its DevTools protocol with real input events."""

import json
import os
import shutil
import subprocess

CHROMIUM = shutil.which("chromium")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--remote-debugging-pipe"] + (["--no-sandbox"] if os.geteuid() == 0 else [])
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38,
             "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    def __init__(self, folder):
        # Chromium reads descriptor 3 and writes 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *FLAGS,
             f"--user-data-dir={folder}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.events, self.last_id = b"", [], 0
        self.target = self.session = None

    def close(self):
        self.session = None
        self.send("Browser.close")
        self.process.communicate()

    def send(self, method, **params):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params}
        if self.session:
            message["sessionId"] = self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()

    def receive(self):
        while b"\0" not in self.unread:
            data = self.process.stdout.read1()
            if not data:
                raise EOFError("Chromium has exited")
            self.unread += data
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        self.send(method, **params)
        while (message := self.receive()).get("id") != self.last_id:
            self.events.append(message)
        if "error" in message:
            raise RuntimeError(message["error"])
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events
                if event.get("method") == method and event.get("sessionId") == self.session]

    def open(self, path, width=1200, height=900, scheme="light", touch=False):
        """Loads a file in a new tab, which replaces the last one."""
        self.session = None
        if self.target:
            self.call("Target.closeTarget", targetId=self.target)
        self.target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=self.target,
                                 flatten=True)["sessionId"]
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setTouchEmulationEnabled", enabled=touch)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.call("Runtime.enable")
        self.call("Page.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        loader = self.call("Page.navigate", url=path.as_uri())["loaderId"]
        while not any((event["loaderId"], event["name"]) == (loader, "load")
                      for event in self.seen("Page.lifecycleEvent")):
            self.events.append(self.receive())
        self.settle()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"])
        return reply["result"].get("value")

    def settle(self):
        """Waits until the page has handled its input and drawn the result."""
        self.evaluate("new Promise((r) => requestAnimationFrame(() => requestAnimationFrame(r)))")

    def mouse(self, kind, point, **params):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", **point, **params)
        self.settle()

    def click(self, point, count=1):
        for kind in ("Pressed", "Released"):
            self.mouse(kind, point, button="left", clickCount=count)

    def leave_by(self, point):
        """Clicks a link, and waits for its page."""
        loads = len(self.seen("Page.loadEventFired"))
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, **point, button="left", clickCount=1)
        while len(self.seen("Page.loadEventFired")) == loads:
            self.events.append(self.receive())
        self.settle()

    def reload(self):
        loads = len(self.seen("Page.loadEventFired"))
        self.call("Page.reload")
        while len(self.seen("Page.loadEventFired")) == loads:
            self.events.append(self.receive())
        self.settle()

    def wheel(self, point, pixels):
        self.evaluate('void (window.turned = new Promise((r) => addEventListener("wheel", r)))')
        self.mouse("Wheel", point, deltaX=0, deltaY=pixels)
        self.evaluate("turned.then(() => {})")

    def tap(self, point):
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.settle()

    def press(self, *keys):
        for key in keys:
            fields = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", **fields,
                      text="\r" if key == "Enter" else "")
            self.call("Input.dispatchKeyEvent", type="keyUp", **fields)
        self.settle()

    def go(self, steps):
        """Presses Back for -1, and Forward for 1."""
        self.evaluate('new Promise((r) => { addEventListener("popstate", () => r());'
                      f"history.go({steps}); }})")
        self.settle()
