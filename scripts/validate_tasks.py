#!/usr/bin/env python3
"""validate_tasks, for those who run it as `python3 validate_tasks.py`."""

import os
import sys

launcher = os.path.join(os.path.dirname(os.path.realpath(__file__)), "dil")
os.execv(launcher, [launcher, "--as", *sys.argv])
