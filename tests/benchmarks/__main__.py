"""dyadflow against its peers and its own targets, on two cores. Prints Markdown tables.

    uv run --group bench --directory tests python -m benchmarks [CASE ...]

Stan runs where CMDSTAN is set, as it is in a conda environment that has cmdstan. Measurements are
kept in .measurements/ and are not repeated, so the command resumes; the tables show all of them.
"""

import argparse
import os
import sys
from pathlib import Path

from benchmarks import estimates, sizes, speed, whole_runs
from benchmarks.process import CORES
from support.records import MEASUREMENTS, ROOT, Records, write_results

CASES = {
    "gradients": sizes.run_gradients,
    **dict.fromkeys(speed.RACES, speed.run),
    "estimates": estimates.run,
    "held_out": estimates.run,
    "example": whole_runs.run_example,
    "example_again": whole_runs.run_example_again,
    "scaling": sizes.run_scaling,
    **dict.fromkeys(whole_runs.LOGS, whole_runs.run_log),
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("cases", nargs="*", choices=CASES, help="default: all, in this order")
    add("--tools", nargs="+", choices=speed.TOOLS, default=list(speed.TOOLS))
    add("--seeds", type=int, default=3, help="the most seeds for one tool")
    add("--cap", type=float, help="a peer's seconds of warm-up and sampling; default: the case's")
    add("--cold", action="store_true", help="time the tools once each with empty compile caches")
    add("--again", action="store_true", help="repeat these measurements")
    add("--report", action="store_true", help="measure nothing")
    add("--write", action="store_true", help="put the tables in docs/performance.md")
    add("--records", type=Path, default=MEASUREMENTS / "benchmarks")
    options = parser.parse_args()

    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    sys.stdout.reconfigure(line_buffering=True)
    records, failed = Records(options.records), []
    for name in [] if options.report else options.cases or CASES:
        print(f"Measuring {name}")
        try:
            CASES[name](name, records / name, options)
        except RuntimeError as error:
            failed.append(name)
            print(error)
    tables = "".join(part.report(records) for part in (speed, whole_runs, sizes, estimates))
    text = f"{records.provenance()}\n\n{tables}"
    print(f"\n{text}")
    if options.write:
        write_results(ROOT / "docs/performance.md", text)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
