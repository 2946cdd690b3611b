"""The plugin's tests. CMakeLists.txt passes the parameters."""

import os

import lit.formats

build = lit_config.params["build"]
config.name = "demo"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".test"]
config.test_exec_root = os.path.join(build, "test")
config.environment["PATH"] = os.pathsep.join(
    [build, lit_config.params["tools"], os.environ["PATH"]]
)
config.environment["TENSORC_CACHE_DIR"] = os.path.join(build, "cache")
plugin = os.path.join(build, "demo.so")
config.substitutions += [
    ("%opt", f"tensorc-opt --load-dialect-plugin={plugin}"),
    ("%plugin", plugin),
]
