"""Run with weft's tools and FileCheck on PATH: lit -v . --param build=FOLDER_OF_LIBSEQ"""

import os

import lit.formats

build = os.path.abspath(lit_config.params.get("build", "build"))

config.name = "seq"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_exec_root = build
config.test_source_root = os.path.dirname(__file__)
config.substitutions.append(("%plugin", os.path.join(build, "libseq.so")))
