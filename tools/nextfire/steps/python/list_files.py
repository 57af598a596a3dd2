"""Prints the files that this interpreter needs, one a line: the program, its standard library, its shared libraries."""

import os
import re
import subprocess
import sys

program = os.path.realpath(sys.executable)
libraries = subprocess.check_output([program], env={"LD_TRACE_LOADED_OBJECTS": "1"}, text=True)  # As ldd does.
print(program, os.path.dirname(os.__file__), *re.findall(r"(/\S+) \(0x", libraries), sep="\n")
