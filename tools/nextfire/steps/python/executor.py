"""Runs one Python step inside the sandbox.

Standard input holds a line with {"code", "memory_mib"}, and then `input_data`. Standard output gets `output`.
Nothing here keeps the code in: bubblewrap, the system call filter and the resource limits do.
"""

import builtins
import collections
import datetime
import json
import math
import os
import random
import re
import resource
import sys

FILE_NAME = "<code>"


class DatetimeName:
    """Both the module and its class, since people write `datetime.now()` and `datetime.datetime.now()`."""

    def __getattr__(self, name):
        return getattr(datetime if name in datetime.__all__ else datetime.datetime, name)

    def __call__(self, *arguments, **keywords):
        return datetime.datetime(*arguments, **keywords)

    def __instancecheck__(self, value):
        return isinstance(value, datetime.datetime)


OFFERED = {
    "math": math,
    "json": json,
    "datetime": DatetimeName(),
    "timedelta": datetime.timedelta,
    "re": re,
    "random": random,
    "Counter": collections.Counter,
    "defaultdict": collections.defaultdict,
}


def refuse_import(name, scope=None, local_scope=None, names=None, level=0):
    # C code such as strptime imports through its caller's built-ins, and only it passes a list.
    if isinstance(names, list):
        return builtins.__import__(name, scope, local_scope, names, level)
    raise ImportError(f"import is not allowed; these are there already: {', '.join(OFFERED)}")


def date_as_text(value):
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    raise TypeError(f"output holds a {type(value).__name__}, which JSON cannot; use a dict, list, text or number")


def set_limits(memory_mib):
    limits = {resource.RLIMIT_AS: memory_mib << 20, resource.RLIMIT_NOFILE: 32, resource.RLIMIT_CORE: 0}
    for kind, limit in limits.items():
        resource.setrlimit(kind, (limit, limit))


def execute(code, input_data):
    scope = {
        "__builtins__": {**vars(builtins), "__import__": refuse_import, "exit": sys.exit, "quit": sys.exit},
        "__name__": "__main__",
        "input_data": input_data,
        "output": {},
        **OFFERED,
    }
    try:
        exec(compile(code, FILE_NAME, "exec"), scope)
    except SystemExit as ending:
        if ending.code:
            raise
    output = scope.get("output")
    if not isinstance(output, dict):
        raise TypeError(f"output must be a dict, not {type(output).__name__}; write output = {{'result': ...}}")
    return json.dumps(output, allow_nan=False, default=date_as_text, ensure_ascii=False).encode()


def describe(error, memory_mib):
    """One line that says what went wrong, and on which line of the step's code."""
    line, text = None, str(error)
    trace = error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == FILE_NAME:
            line = trace.tb_lineno
        trace = trace.tb_next
    if isinstance(error, SyntaxError) and error.filename == FILE_NAME:
        line, text = error.lineno, error.msg
    if isinstance(error, MemoryError):
        text = f"the limit is {memory_mib} MiB"
    place = f"line {line}: " if line else ""
    return f"{place}{type(error).__name__}: {' '.join(text.splitlines())}"


def main():
    request = json.loads(sys.stdin.readline())
    input_data = json.load(sys.stdin)
    result = sys.stdout.buffer
    sys.stdout = sys.stderr
    os.environ.clear()
    set_limits(request["memory_mib"])
    try:
        result.write(execute(request["code"], input_data))
        result.flush()
    except BaseException as error:
        sys.exit("\n" + describe(error, request["memory_mib"]))


main()
