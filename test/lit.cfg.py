"""Configures the lit suite; run it on the build folder, as in `lit build/test/Dialect`."""

import os

import lit.formats

config.name = "segfold"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".sql", ".test"]
config.excludes = ["Unit", "Python", "CAPI", "Fuzz", "Inputs"]

# RUN lines find segfold, segfold-opt, FileCheck, not, split-file and python here. A
# substitution for `segfold` would also rewrite that word in paths and arguments.
config.environment["PATH"] = os.pathsep.join([*config.tool_dirs, config.environment["PATH"]])
config.environment["SEGFOLD_CACHE"] = "off"
