"""Opens profsift's pages in headless Chromium, and fails on any error, request or broken sort.

usage: browse.py PAGE...    With SCREENSHOTS=FOLDER, it also saves each page in light and dark.
"""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterable
from pathlib import Path
from typing import Any

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1150,900",
]
# Clicks each numeric header twice, and returns the column after each click.
SORT = """
return [...document.querySelectorAll("th.number")].map(header => [0, 1].map(() => {
  header.querySelector("button").click();
  const rows = [...header.closest("table").tBodies[0].rows];
  const cells = rows.map(row => row.cells[header.cellIndex]);
  return cells.filter(cell => cell.title).map(cell => Number(cell.title));
}));
"""


class Browser:
    def __init__(self, port: str, profile: str) -> None:
        self.address = f"http://127.0.0.1:{port}/session"
        flags = [*FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        wanted = {
            "goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags},
            "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"},
        }
        self.address += "/" + self.ask("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def ask(self, path: str, method: str = "POST", **body: Any) -> Any:
        request = urllib.request.Request(self.address + path, json.dumps(body).encode())
        request.method = method
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=120) as reply:
            return json.load(reply)["value"]

    def run(self, script: str) -> Any:
        return self.ask("/execute/sync", script=script, args=[])

    def devtools(self, command: str, **parameters: Any) -> Any:
        return self.ask("/goog/cdp/execute", cmd=command, params=parameters)

    def requests(self) -> list[str]:
        """What was asked for since the last call."""
        entries = self.ask("/se/log", type="performance")
        events = [json.loads(entry["message"])["message"] for entry in entries]
        sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
        return [event["params"]["request"]["url"] for event in sent]


def look(browser: Browser, page: Path) -> None:
    backgrounds = set()
    for scheme in ("light", "dark"):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        browser.devtools("Emulation.setEmulatedMedia", features=[feature])
        backgrounds.add(browser.run("return getComputedStyle(document.body).backgroundColor"))
        if folder := os.environ.get("SCREENSHOTS"):
            height = min(browser.run("return document.body.scrollHeight") + 60, 2600)
            clip = {"x": 0, "y": 0, "width": 1150, "height": height, "scale": 1}
            shot = browser.devtools("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
            Path(folder, f"{page.stem}-{scheme}.png").write_bytes(base64.b64decode(shot["data"]))
    assert len(backgrounds) == 2, "the page looks the same in light and dark"


def check(browser: Browser, page: Path) -> None:
    browser.ask("/url", url="about:blank")
    browser.requests()
    browser.ask("/url", url=page.as_uri())
    look(browser, page)
    assert browser.run("return document.scripts.length") == 1, "the input's text became a script"
    assert browser.run("return document.title") == "profsift report", "the input's text ran"
    if "hostile" in page.name:
        assert "<script>" in browser.run("return document.body.textContent")
    charts = browser.run("return [...document.querySelectorAll('svg')].map(s => s.outerHTML)")
    assert charts, "no chart"
    assert all('class="axis"' in chart and "NaN" not in chart for chart in charts)
    columns = browser.run(SORT)
    assert any(first != second for first, second in columns), "no column changed its order"
    for first, second in columns:
        assert (first, second) == (sorted(first, reverse=True), sorted(first)), "not sorted"
    assert (logged := browser.ask("/se/log", type="browser")) == [], logged
    fetched = [url for url in browser.requests() if url not in (page.as_uri(), "data:,")]
    assert fetched == [], fetched
    print(f"{page.name}: {len(charts)} charts, {len(columns)} columns sorted")


def main() -> None:
    command = ["chromedriver", "--port=0"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
    ):
        try:
            lines: Iterable[str] = driver.stdout or []
            started = (re.search(r"successfully on port (\d+)", line) for line in lines)
            browser = Browser(next(found[1] for found in started if found), profile)
            try:
                for page in sys.argv[1:]:
                    check(browser, Path(page).resolve())
            finally:
                browser.ask("", method="DELETE")
        finally:
            driver.terminate()


if __name__ == "__main__":
    main()
