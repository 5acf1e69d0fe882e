"""A program that runs one script in QuickJS, which has no DOM, network or files.

It is a process of its own so that it can be ended whatever the script does. It reads an expression that gives a
promise from its standard input, and writes what that resolves to.
"""

import sys

MOST_MEGABYTES = 128

# Scripts log out of habit. The promise's value is kept where a script does not meet it by chance.
_FRAME = """
globalThis.console = { log() {}, info() {}, warn() {}, error() {}, debug() {} };
(%s).then((reply) => { globalThis[Symbol.for("reply")] = reply; });
"""


def run(expression: str, seconds: float) -> str:
    import quickjs

    engine = quickjs.Context()
    engine.set_memory_limit(MOST_MEGABYTES * 2**20)
    engine.set_time_limit(seconds)  # so that it also ends when its parent is killed
    try:
        engine.eval(_FRAME % expression)
        while engine.execute_pending_job():
            pass
        return str(engine.eval('globalThis[Symbol.for("reply")] ?? "!it gave a promise that never settles"'))
    except (quickjs.JSException, MemoryError) as error:
        return f"!{error}"


if __name__ == "__main__":
    sys.stdout.buffer.write(run(sys.stdin.buffer.read().decode(), float(sys.argv[1])).encode(errors="replace"))
