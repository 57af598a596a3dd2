"""Reading saved triggers, writing their output, and starting the command."""

import subprocess
import time

from report import Row


def wall_ns(command, repeats, stdin=""):
    """The least time from starting `command` to its exit."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter_ns()
        subprocess.run(command, input=stdin, text=True, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter_ns() - start)
    return min(times)


def rows(bench):
    ours = bench.google()
    for product in ("OpenCompany", "n8n"):
        yield Row(f"read_trigger from text, {product}", ours[f"read {product}"].ns)
        yield Row(f"output, {product}", ours[f"output {product}"].ns)
    yield Row("read_trigger, a 15 MiB n8n export", ours["read export"].ns, ours["parse export"].ns, "json::parse alone")

    nextfire = bench.build / "tools/nextfire/nextfire"
    preview = [nextfire, "next", "--zone", "Europe/Berlin", "0 9 * * mon-fri"]
    yield Row("nextfire next, start to exit", wall_ns(preview, 50))
    python = [nextfire, "tool", "python_executor"]
    yield Row("nextfire tool python_executor, start to exit", wall_ns(python, 5, '{"code": "pass"}'))
