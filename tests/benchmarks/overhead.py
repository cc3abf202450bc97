"""overhead.py PROGRAM…: what tracing costs a program's loop, on a host whose pace changes.

The program does a round of its work for each line of its input, and prints the seconds that it took. Traced and
untraced copies take turns, round by round. Each copy has its own luck with memory and cores, so there are several.
"""
import random
import statistics
import subprocess
import sys

from common import CLSCOPE, SCRATCH

COPIES = 4
ROUNDS = 20
WARM_ROUNDS = 2


def round_of(process: "subprocess.Popen[str]") -> float:
    assert process.stdin and process.stdout
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline().split()[0])


def ratios_of(commands: list[list[str]]) -> list[float]:
    """Of each command's rounds to the first one's. The first entry is that one's seconds."""
    processes = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                  text=True) for command in commands]
    rounds = [{process: round_of(process) for process in random.sample(processes, len(processes))}
              for _ in range(WARM_ROUNDS + ROUNDS)][WARM_ROUNDS:]
    for process in processes:
        process.communicate()
    plain, *others = processes
    return [statistics.median(times[plain] for times in rounds),
            *(statistics.median(times[other] / times[plain] for times in rounds) for other in others)]


def report(program: list[str], prefixes: dict[str, list[str]]) -> None:
    commands = [program, *(prefix + program for prefix in prefixes.values())]
    seconds, *ratios = zip(*(ratios_of(commands) for _ in range(COPIES)))
    print(f"{' '.join(program)}: {1e3 * statistics.median(seconds):.1f} ms a round")
    for name, found in zip(prefixes, ratios):
        print(f"  {name:16} {statistics.median(found) - 1:+.1%} ({min(found) - 1:+.1%} to {max(found) - 1:+.1%})",
              flush=True)


if __name__ == "__main__":
    report(sys.argv[1:], {"untraced again": [], "traced": [CLSCOPE, "trace", "-o", f"{SCRATCH.name}/t.cltrace", "--"]})
