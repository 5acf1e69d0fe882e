import pytest

TESTS = """
    def test_red(page): page.goto("/"); page.ai("Push Red")
    def test_green(page): page.goto("/"); page.ai("Push Green")
    def test_never_reached(): pass
"""
PRICED = "--pageai-model=gpt-4o"  # a scripted reply costs $0.003


def test_the_run_stops_when_the_money_is_spent_and_the_next_goes_on(browsing):
    browsing.write({"test_it.py": TESTS})
    result = browsing.run(PRICED, "--pageai-max-cost=0.005")

    result.assert_outcomes(passed=1, failed=1)
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines(
        [
            "2 model calls, 2,000 input and 100 output tokens, $0.0060",
            "*Interrupted: pageai: The run has spent $0.0060, and max-cost is $0.005.*",
        ]
    )
    assert (len(browsing.model.requests), list(browsing.recorded)) == (2, ["test_it/test_red"])

    # Money that ran out with the last request stops nothing.
    browsing.run(PRICED, "--pageai-max-cost=0.005").assert_outcomes(passed=3)


def test_an_unknown_price_stops_the_run_after_one_request(browsing):
    browsing.write({"test_it.py": TESTS})
    result = browsing.run("--pageai-model=home-made", "--pageai-max-cost=100")

    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*cost unknown", "*Interrupted: pageai: *the price of 'home-made' is unknown*"])
    assert len(browsing.model.requests) == 1
