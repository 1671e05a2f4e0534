"""Ctrl-C while the command starts."""

import subprocess
import sys

import pytest

# Interrupts the import of one library, which turns that into an error of its own, as compiled ones do.
INTERRUPTED = """
import runpy, signal, sys

class Interrupter:
    def find_spec(self, name, *_):
        if name == library:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("initialisation failed") from None

signal.signal(signal.SIGINT, signal.default_int_handler)
library = sys.argv.pop(1)
sys.meta_path.insert(0, Interrupter())
runpy.run_module("rulemine", run_name="__main__")
"""


@pytest.mark.parametrize("library", ["typer", "numpy"])
def test_an_interrupted_start_exits_quietly(library):
    ran = subprocess.run([sys.executable, "-c", INTERRUPTED, library, "schema"], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (130, "")
