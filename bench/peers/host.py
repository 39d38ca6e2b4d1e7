"""Serves one peer's trial: a method's name a line on stdin, its answer a line on stdout."""
import json
import runpy
import sys

trial = runpy.run_path(sys.argv[1])["open_trial"](json.loads(sys.argv[2]))
for line in sys.stdin:
    member = getattr(trial, line.strip(), None)
    answer = member() if callable(member) else member
    print("answer " + json.dumps(answer, default=str), flush=True)
