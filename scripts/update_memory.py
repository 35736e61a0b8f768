#!/usr/bin/env python3
"""Put one Markdown section into the memory files of many agents. See docs/broadcast.md."""

import os
import sys

launcher = os.path.join(os.path.dirname(os.path.realpath(__file__)), "dil")
os.execv(launcher, [launcher, "--as", *sys.argv])
