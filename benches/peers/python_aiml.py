"""Loads a folder of AIML in python-aiml, and replies to each line of standard input."""

import sys
from pathlib import Path

import aiml

kernel = aiml.Kernel()
kernel.verbose(False)
for file in sorted(Path(sys.argv[1]).glob("*.aiml")):
    kernel.learn(str(file))
for line in sys.stdin:
    print(kernel.respond(line).replace("\n", " "), flush=True)
