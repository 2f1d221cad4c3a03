"""The `randassay` command, which is the C++ one with the frameworks' surveys added."""

import os
import signal
import sys

from . import _core, surveys


def main() -> int:
    words = sys.argv[1:]
    # `survey torch Gamma` is `survey "torch Gamma"`.
    while len(words) > 2 and words[0] == "survey" and surveys.framework_in(words[1]):
        if words[2].startswith("-"):
            break
        words[1:3] = [f"{words[1]} {words[2]}"]
    # The command expects the signals as a shell leaves them, and not as Python sets them.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_command_line(
        [os.fsencode(word) for word in ("randassay", *words)],
        [sys.executable, "-m", "randassay"],
        surveys.plan,
    )


if __name__ == "__main__":
    sys.exit(main())
