"""The lit suite. Run part of it with `lit -v build/test --filter REGEX`."""

import os

import lit.formats

config.name = "tensorc"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "Released", "Unit"]
config.environment["PATH"] = os.pathsep.join(config.tool_dirs + [os.environ["PATH"]])
config.environment["TENSORC_CACHE_DIR"] = os.path.join(config.test_exec_root, "cache")
