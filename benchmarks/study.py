"""The seeded study of the defaults. docs/evidence.md gives its main figures.

Name parts to run only those: `python benchmarks/study.py noise drift`.
"""

import sys
import time

import study_accuracy
import study_checks
import study_dependence
import study_drift
import study_noise
import study_routine

PARTS = {
    "accuracy": study_accuracy,
    "noise": study_noise,
    "drift": study_drift,
    "dependence": study_dependence,
    "checks": study_checks,
    "routine": study_routine,
}


def markdown(rows):
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def main(names):
    if not set(names) <= set(PARTS):
        sys.exit(f"The parts are: {', '.join(PARTS)}.")
    for name in names or PARTS:
        for title, rows in PARTS[name].tables():
            print(f"{title}\n\n{markdown(rows)}\n", flush=True)
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main(sys.argv[1:])
