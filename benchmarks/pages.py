"""What the pages cost: each run's page and folder, and an index of 1,000 runs in the browser.

    python -m benchmarks.pages OUT

OUT is an output folder. Its runs are repeated to fill the index, each with its own thumbnail file.
"""

import argparse
import shutil
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import CDPSession, sync_playwright

from playwitness.browser.locate import find_browser
from playwitness.evidence.folder import open_run
from playwitness.review.index import INDEX, write_index
from playwitness.review.page import THUMBNAIL, pages
from playwitness_contracts.result import Result

RUNS = 1000
PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
OPENED = f"async () => {{ {PAINTED} return performance.now(); }}"
FILTERED = f"""async (control) => {{
  const start = performance.now();
  control.click();
  {PAINTED}
  return performance.now() - start;
}}"""


def kilobytes(*files: Path) -> int:
    return sum(each.stat().st_size for each in files if each.is_file()) // 1000


def measure_run(run_dir: Path) -> Result:
    """No frame is decoded yet, and the first run also compiles the templates."""
    evidence = open_run(run_dir)
    start = time.process_time()
    written = pages(evidence)
    milliseconds = 1000 * (time.process_time() - start)
    frames = list(run_dir.glob("frames/*"))
    print(
        f"{run_dir.parent.name}: pages {milliseconds:.0f} ms of CPU and "
        f"{sum(map(len, written.values())) // 1000} KB; folder {kilobytes(*run_dir.rglob('*'))} "
        f"KB, of which {len(frames)} frames are {kilobytes(*frames)} KB"
    )
    return Result.of(run_dir.parent.name, evidence.playtest, run_dir, 0)


def copy_of(result: Result, run_dir: Path) -> Result:
    run_dir.mkdir(parents=True)
    if (result.run_dir / THUMBNAIL).exists():
        shutil.copy(result.run_dir / THUMBNAIL, run_dir)
    return result.model_copy(update={"game": run_dir.parent.name, "run_dir": run_dir})


def busy(devtools: CDPSession) -> float:
    """Milliseconds of CPU on the page's main thread, which other load does not stretch."""
    metrics = devtools.send("Performance.getMetrics")["metrics"]
    return next(1000 * each["value"] for each in metrics if each["name"] == "TaskDuration")


def measure_index(results: list[Result], out: Path) -> None:
    repeated = enumerate(islice(cycle(results), RUNS))
    batch = [copy_of(each, out / f"game-{number}/run") for number, each in repeated]
    start = time.process_time()
    write_index(out, batch)
    milliseconds = 1000 * (time.process_time() - start)
    print(f"index of {RUNS}: written in {milliseconds:.0f} ms of CPU, {kilobytes(out / INDEX)} KB")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser()).new_page()
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto((out / INDEX).as_uri())
        print(f"opened and painted in {page.evaluate(OPENED):.0f} ms, {busy(devtools):.0f} of CPU")
        waits, work = [], []
        for control in page.query_selector_all("#causes button, [name=outcome]:enabled") * 3:
            before = busy(devtools)
            waits.append(control.evaluate(FILTERED))
            work.append(busy(devtools) - before)
    for unit, times in (("ms", waits), ("ms of CPU", work)):
        print(f"filtered and painted in {median(times):.0f} {unit}, at worst {max(times):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    seals = sorted(parser.parse_args().out.glob("*/*/seal.json"))
    results = [measure_run(seal.parent) for seal in seals]
    with TemporaryDirectory() as folder:
        measure_index(results, Path(folder))


if __name__ == "__main__":
    main()
