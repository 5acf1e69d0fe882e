"""What the plugin costs a suite that never calls it: processor time with it, over the time without it.

python benchmarks/idle_plugin.py [ROUNDS]
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

SUITES = {
    "1 empty test": "def test_it(): pass",
    "2,000 empty tests, each with a fixture": (
        "import pytest\n@pytest.fixture\ndef one(): return 1\n"
        + "".join(f"def test_{number}(one): pass\n" for number in range(2000))
    ),
}


def processor_seconds(folder: str, *arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "pytest", "-q", *arguments], cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(rounds: int) -> None:
    for name, code in SUITES.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "test_it.py").write_text(code)
            processor_seconds(folder)  # compiles the tests
            pairs = [(processor_seconds(folder), processor_seconds(folder, "-pno:pageai")) for _ in range(rounds)]
        ratios = sorted(ours / plain for ours, plain in pairs)
        plain = median(plain for _, plain in pairs)
        print(f"{name}: {median(ratios):.3f} ({ratios[0]:.2f} to {ratios[-1]:.2f}) times {plain:.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 9)
