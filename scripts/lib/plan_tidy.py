"""Writes BUILD/tidy/build.ninja, which runs clang-tidy on each program of a CMake build whose path contains PART.

usage: plan_tidy.py BUILD PART
"""

import hashlib
import json
import sys
from pathlib import Path

CONFIG = Path(__file__).resolve().parents[2] / ".clang-tidy"

# clang-tidy drops the compiler's own -MD, so the list of headers is asked of the front end.
RULE = """rule tidy
  command = clang-tidy-19 -quiet -p . -config-file $config $list_headers $in && touch $out
  description = clang-tidy $in
  depfile = $out.d
"""


def escaped(path: Path) -> str:
    return str(path).replace("$", "$$").replace(" ", "$ ").replace(":", "$:")


def step(folder: Path, entry: dict[str, str]) -> str:
    """Its stamp is named after the compiler's command, so that new flags mean a new check."""
    stamp = hashlib.sha256(entry["command"].encode()).hexdigest()[:16]
    options = ["-dependency-file", f"{folder / stamp}.d", "-MT", stamp, "-sys-header-deps"]
    return (
        f"build {stamp}: tidy {escaped(Path(entry['file']))} | {escaped(CONFIG)}\n"
        f"  config = '{escaped(CONFIG)}'\n"
        f"  list_headers = '-extra-arg=-Wp,{','.join(options)}'\n"
    )


def main(build: str, part: str) -> None:
    folder = Path(build).resolve() / "tidy"
    folder.mkdir(exist_ok=True)
    commands = json.loads(Path(build, "compile_commands.json").read_text())
    # A file that is built several ways is checked once.
    entries = list({Path(entry["file"]).read_text(): entry for entry in commands}.values())
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    steps = [step(folder, entry) for entry in entries if part in entry["file"]]
    if not steps:
        sys.exit(f"No program has '{part}' in its path.")
    (folder / "build.ninja").write_text(RULE + "".join(steps))


if __name__ == "__main__":
    main(*sys.argv[1:])
