"""Runs segfold-opt on every `mlir` example in a folder's TableGen files."""

import re
import subprocess
import sys
from pathlib import Path

NAME = re.compile(r"%\w+")
WRONG_TYPE = re.compile(r"value '(%\w+)' expects different type than prior uses: '(.*)' vs 'none'")
# These verify only in a whole plan or module, so they are just parsed.
NEEDS_CONTEXT = re.compile(r"fold\.(return|result|entry|yield|subplan|check|run|sets)\b")
WHOLE = ("fold.plan", "fold.stage")


def check(example):
    """Returns segfold-opt's complaint about an example, if it has one."""
    command = ["segfold-opt"]
    if NEEDS_CONTEXT.search(example) and not example.startswith(WHOLE):
        command += ["--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=false"]
    elif example.startswith(("fold.update", "fold.write")):
        example = f"fold.scan %rows {{ {example} }}"
    elif example.startswith("#"):
        example = f"module attributes {{test.example = {example}}} {{}}"

    defined = NAME.findall(" ".join(re.findall(r"(?:^ *|\()(%[%\w, ]+) =", example, re.MULTILINE)))
    free = [] if example.startswith(WHOLE) else NAME.findall(example)
    types = {name: "none" for name in free if name not in defined}
    # The LLVM dialect, whose pointers some examples take, is loaded along with this op's.
    header = "fold.constant true\n"
    # Examples do not declare their operands, but the parser says which type it wants of each.
    while True:
        prelude = "".join(f"{n} = unrealized_conversion_cast to {t}\n" for n, t in types.items())
        text = header + prelude + example
        result = subprocess.run(command, input=text, capture_output=True, text=True)
        wrong = WRONG_TYPE.search(result.stderr)
        if not wrong:
            return result.returncode and (result.stderr or "crashed")
        types[wrong[1]] = wrong[2]


def main():
    examples = [
        (file.name, example.strip())
        for file in sorted(Path(sys.argv[1]).glob("*.td"))
        for example in re.findall(r"```mlir\n(.*?)```", file.read_text(), re.DOTALL)
    ]
    errors = [f"{name}: {error}" for name, example in examples if (error := check(example))]
    if errors:
        sys.exit("\n".join(errors))
    print(f"{len(examples)} valid examples")


main()
