"""Measure Steward beside its peers and floors. Each figure is printed as a row of a Markdown table."""

import argparse
import compileall
import os
import subprocess
from importlib import import_module

import anyio

from benchmarks import machine
from benchmarks.bench import Bench
from tests.support.needs import ROOT

# Each is a module with `measure(bench)`, and what it needs of `scripts/install-tools`.
BENCHMARKS = {
    "launch": ["memory"],
    "cellar": ["memory"],
    "cellar_import": ["postgresql"],
    "cellar_pages": [],
    "grocery": ["datasette"],
    "study": [],
    "ping": ["ntfy"],
    "gateway": ["postgresql"],
    "hosted": ["postgresql"],
    "neighbours": ["postgresql"],
    "sizing": ["postgresql"],
    "growth": [],
    "cellar_knowledge": [],
    "study_retrieval": ["postgresql"],
    "study_questions": [],
}


def main():
    parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__)
    option = parser.add_argument
    option("names", nargs="*", metavar="NAME", help=f"by default, all of: {', '.join(BENCHMARKS)}")
    option("--quick", action="store_true", help="only see that it runs: tiny data, and no peer is installed")
    option("--meaning", action="store_true", help="study_retrieval with embeddings too, which is slow")
    option("--third", type=int, choices=range(3), default=0, help="of its questions; try ideas on 1 and 2")
    option("--details", action="store_true", help="print the wrong answers, and the questions that were made")
    options = vars(parser.parse_args())
    names, bench = options.pop("names") or list(BENCHMARKS), Bench(**options)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"There is no benchmark {unknown[0]}. Choose from: {', '.join(BENCHMARKS)}.")

    # With the user's own STEWARD_URL, say, 10,000 made-up wines would land in a real cellar.
    for variable in [variable for variable in os.environ if variable.startswith("STEWARD_")]:
        del os.environ[variable]
    compileall.compile_dir(ROOT / "src", quiet=1)
    print(machine.description())
    for name in names:
        if BENCHMARKS[name] and not bench.quick:
            # If this fails, the figures that need the tool say that they were not run.
            subprocess.run([ROOT / "scripts" / "install-tools", *BENCHMARKS[name]], check=False)
        bench.heading(name)
        with bench.unless_absent(name):
            anyio.run(import_module(f"benchmarks.{name}").measure, bench)
    print(f"\n{bench.summary()}")


if __name__ == "__main__":
    main()
