"""What the plugin costs a suite that never calls it: processor time with it, over the time without it."""

import resource
import subprocess
import sys
from statistics import median

import pytest

from .measure import ROUNDS, report

FIXTURE = "import pytest\n@pytest.fixture\ndef one(): return 1\n"


def processor_seconds(folder, *arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "pytest", "-q", *arguments], cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@pytest.mark.parametrize("count", [1, 2000])
def test_a_suite_that_makes_no_call(tmp_path, count):
    (tmp_path / "test_it.py").write_text(FIXTURE + "".join(f"def test_{each}(one): pass\n" for each in range(count)))
    processor_seconds(tmp_path)  # compiles the tests
    pairs = []
    for number in range(2 * ROUNDS):
        way = 1 if number % 2 else -1
        pairs.append([processor_seconds(tmp_path, *each) for each in [(), ("-pno:pageai",)][::way]][::way])
    ratio, plain = median(ours / plain for ours, plain in pairs), median(plain for _, plain in pairs)
    report(f"{count:,} empty tests, against -p no:pageai", f"{ratio:5.2f}x  (without it {plain:.2f} s)")
