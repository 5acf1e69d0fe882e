"""Records elements, changes their pages, and counts how often each contender finds the right one, none, or another."""

import argparse
import json
import zlib
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from apps import CACHE, serving
from cases import MUTATED, RELEASES
from contenders import CONTENDERS, PageAI
from playwright.sync_api import sync_playwright

from pytest_pageai.browser import engine
from pytest_pageai.browser.launch import browser_executable

# Some of these pages load fonts from other hosts.
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@dataclass
class Case:
    app: str
    change: str
    path: str
    instruction: str
    removed: bool
    outcomes: dict
    why: str
    recorded: dict


def score(page, recordings, **about):
    outcomes = {}
    for recording in recordings:
        locator = recording.find(page)
        handles = locator.element_handles() if locator else []
        outcomes[recording.name] = page.evaluate("(found) => drift.outcome(found)", handles) if handles else "refused"
    return Case(**about, outcomes=outcomes, why=recordings[0].why, recorded=recordings[0].recorded)


def visit(page, url):
    page.goto("about:blank")
    page.goto(url, wait_until="networkidle")
    page.locator("a,button,input").filter(visible=True).first.wait_for()
    before = None
    while before != (before := page.locator("*").count()):
        page.wait_for_timeout(500)


def _seed(*parts):
    return zlib.crc32(repr(parts).encode()) % 2**30 + 1


def mutation_cases(page, app, url_of, options):
    server, paths = MUTATED[app]
    for path in paths:
        visit(page, url_of(server) + path)
        seed = _seed(options.seed, path)
        for target in page.evaluate("(given) => drift.start(...given)", [seed, options.targets]):
            selector = page.evaluate("(index) => drift.original(index)", target["index"])
            recordings = [each(page.locator(selector), target["instruction"]) for each in CONTENDERS]
            for change in page.evaluate("drift.mutations"):
                own_seed = _seed(seed, target["index"], change)
                fate = page.evaluate("(given) => drift.mutate(...given)", [target, change, own_seed])
                if fate is not None:
                    about = {"path": path, "instruction": target["instruction"], "removed": fate == "removed"}
                    yield score(page, recordings, app=app, change=change, **about)


def release_cases(page, app, url_of):
    old, new, screens = RELEASES[app]
    for screen in screens:
        visit(page, url_of(old) + screen.old)
        recorded = [[each(page.locator(step.old), step.instruction) for each in CONTENDERS] for step in screen.steps]
        visit(page, url_of(new) + (screen.new or screen.old))
        for step, recordings in zip(screen.steps, recorded, strict=True):
            truth = [page.locator(each).element_handle(timeout=5000) for each in step.right_ones]
            page.evaluate("(elements) => drift.mean(elements)", truth)
            about = {"path": screen.old, "instruction": step.instruction, "removed": not truth}
            yield score(page, recordings, app=app, change="new release", **about)


def all_cases(options):
    with sync_playwright() as playwright, ExitStack() as servers:
        url_of = cache(lambda name: servers.enter_context(serving(name)))
        engine.register(playwright)
        program = browser_executable(playwright.chromium, None)
        browser = playwright.chromium.launch(executable_path=program, args=LOOPBACK_ONLY)
        page = browser.new_page(viewport={"width": 1400, "height": 1000}, reduced_motion="reduce")
        page.add_init_script(path=Path(__file__).with_name("mutate.js"))
        for app in options.apps:
            print(f"{app} ...", flush=True)
            if app in RELEASES and options.releases:
                yield from release_cases(page, app, url_of)
            if options.targets:
                yield from mutation_cases(page, app, url_of, options)


def tally(cases, contender):
    counts = Counter((case.removed, case.outcomes[contender]) for case in cases)
    removed = sum(case.removed for case in cases)
    kept = len(cases) - removed
    survived = f"{counts[False, 'right']} of {kept} ({counts[False, 'right'] / kept:.1%})" if kept else ""
    declined = f"{counts[True, 'refused']} of {removed}" if removed else ""
    return [len(cases), survived, counts[False, "refused"], declined, counts[False, "wrong"] + counts[True, "wrong"]]


def print_table(title, rows):
    print(f"\n| {title} | Cases | Survived | Refused, though there | Removed and refused | Wrong |\n{'|---' * 6}|")
    for name, cells in rows.items():
        print("|", " | ".join(map(str, [name, *cells])), "|")


def report(cases):
    groups = {"Change": defaultdict(list), "App": defaultdict(list)}
    for case in cases:
        kind = "new release" if case.change == "new release" else "mutated"
        groups["Change"][case.change].append(case)
        groups["App"][f"{case.app}, {kind}"].append(case)
    print_table("All cases", {each.name: tally(cases, each.name) for each in CONTENDERS})
    print_table("New releases", {each.name: tally(groups["Change"]["new release"], each.name) for each in CONTENDERS})
    for title, group in groups.items():
        print_table(title, {name: tally(members, PageAI.name) for name, members in group.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--apps", nargs="+", choices=MUTATED, default=list(MUTATED))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--targets", type=int, default=8, help="elements to mutate around, on each page")
    parser.add_argument("--releases", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    CACHE.mkdir(parents=True, exist_ok=True)
    cases, details = [], CACHE / "cases.jsonl"
    with details.open("w", buffering=1) as file:
        for case in all_cases(options):
            cases.append(case)
            print(json.dumps(asdict(case)), file=file)
    report(cases)
    print(f"\nEvery case is in {details}")
    raise SystemExit(any(case.outcomes[PageAI.name] == "wrong" for case in cases))


if __name__ == "__main__":
    main()
