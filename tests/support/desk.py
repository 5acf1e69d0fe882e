"""A display of the tests' own, and a pretended person who sends it real mouse and keyboard events."""

import os
import subprocess
import threading
import time
from contextlib import contextmanager

from .services import require


@contextmanager
def display():
    """Starts Xvfb, and gives the environment in which programs use it."""
    require("xdotool")
    command = [require("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            own = {"DISPLAY": f":{server.stdout.readline().strip()}"}
            yield {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"} | own
        finally:
            server.terminate()


def rows(*parts):
    """A page on which part number n lies where `Hands.click(n)` clicks."""
    style = "body{margin:0} .row{height:50px} .row>*{display:block;box-sizing:border-box;width:300px;height:40px}"
    return f"<style>{style}</style>" + "".join(f"<div class=row>{part}</div>" for part in parts)


class Hands:
    def __init__(self, environment, page, test):
        self._environment, self._test = environment, test
        self._left, self._top, self._width, self._height = page.evaluate(
            """() => {
                const border = (outerWidth - innerWidth) / 2;
                return [screenX + border, screenY + outerHeight - innerHeight - border, innerWidth, innerHeight];
            }"""
        )
        self.hand_overs = threading.Semaphore(0)

    def send(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self._environment, check=True, timeout=20)

    def point(self, x, y):
        self.send("mousemove", int(self._left + x % self._width), int(self._top + y % self._height))

    def click(self, row, times=1):
        self.point(150, 50 * row + 20)
        self.send("click", "--repeat", times, "--delay", 40, 1)

    def type(self, text):
        self.send("type", "--delay", 15, text)

    def press(self, *keys):
        self.send("key", "--delay", 40, *keys)

    def use_panel(self, part):
        x, y = {"resume": (-55, -45), "stop": (-290, -45), "email": (-190, -45), "say": (-170, -88)}[part]
        self.point(x, y)
        self.send("click", 1)

    def until(self, holds):
        deadline = time.monotonic() + 20
        while not holds():
            assert time.monotonic() < deadline, "the person waited in vain"
            time.sleep(0.02)

    def after_step(self, number):
        """Wait as a person would, until the panel lists the step."""
        self.until(lambda: len(self.listed) >= number)

    @contextmanager
    def doing(self, script):
        """Run `script(self)` once the browser has been handed over."""
        failures, self.listed = [], []

        def hear(line):
            self.hand_overs.release() if "waits for you" in line else self.listed.extend([line] * line.startswith(" "))

        def act():
            try:
                assert self.hand_overs.acquire(timeout=30), "the browser was never handed over"
                script(self)
            except Exception as failure:
                failures.append(failure)

        self._test.run.say = hear
        thread = threading.Thread(target=act, daemon=True)
        thread.start()
        try:
            yield
        finally:
            thread.join(30)
            if failures:
                raise failures[0]
