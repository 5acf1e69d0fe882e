import subprocess
import sys
from pathlib import Path

USER = """
from pytest_pageai import AIPage

def test_it(ai_page: AIPage) -> None:
    ai_page.goto("/")
    reveal_type(ai_page.ai("Sign up", values={"name": "Ada"}).source)
    reveal_type(ai_page.ai.extract("the prices", list[int]))
    reveal_type(ai_page.ai.locate("the button"))
    ai_page.run("click", selector="button")
    ai_page.ai.expect("it worked", value={})
"""


def test_mypy_sees_the_calls_through_ai_page(tmp_path):
    (tmp_path / "test_user.py").write_text(USER)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", str(tmp_path / "test_user.py")]
    output = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True).stdout
    source, prices, locator, mistake = [line for line in output.splitlines() if "test_user.py" in line][:4]
    assert "Literal['replay']" in source
    assert "list[int]" in prices.replace("builtins.", "")
    assert "Locator" in locator
    assert 'Unexpected keyword argument "value"' in mistake
    assert "Found 1 error" in output
