"""`make bench`: our calls against hand-written Playwright, interleaved in one process."""
