"""Prints a raw plan of a given form and size: large_plan.py FORM SIZE [stage]."""

import sys

form, size = sys.argv[1], int(sys.argv[2])
# Each form has a first value, and a step from the previous value.
first, step = {
    "arguments": ("fold.not %m", None),
    "ops": ("fold.not %m", "fold.not %m"),
    "chain": ("fold.not %m", "fold.not {0}"),
    "via": ("fold.lane %k groups 1 : !fold.lane<ui8>", "fold.via %k, {0} : !fold.lane<ui8>"),
    "pair": ("fold.lane %k groups 1 : !fold.lane<ui8>", "fold.pair {0}, {0}"),
    "merge": ("fold.merge %s, %s : !fold.state<count>", "fold.merge {0}, {0} : !fold.state<count>"),
}[form]

arguments = ["%m: !fold.mask", "%k: !fold.lane<ui8>", "%s: !fold.state<count>"]
if form == "arguments":
    arguments += [f"%a{i}: i64" for i in range(size - len(arguments))]
attributes = "attributes {record = 1}" if "stage" in sys.argv[3:] else ""
print(f"fold.plan @large({', '.join(arguments)}) {attributes} {{")
print(f"  %v0 = {first}")
for i in range(1, size if step else 0):
    print(f"  %v{i} = {step.format(f'%v{i - 1}')}")
print("  fold.return %s : !fold.state<count>\n}")
