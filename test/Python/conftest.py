"""Keeps the tests, and the commands that they run, away from the user's kernel cache."""

import os

os.environ["SEGFOLD_CACHE"] = "off"
