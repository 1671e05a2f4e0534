"""The command's entry. It imports nothing before Ctrl-C is taken care of."""

import signal
import sys


def main() -> None:
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores it
        signal.signal(signal.SIGINT, interrupt)
    try:
        from rulemine import cli

        cli.main()
    except BaseException:
        if interrupted:  # a library that is cut short as it loads may raise something else
            sys.exit(130)
        raise


if __name__ == "__main__":
    main()
