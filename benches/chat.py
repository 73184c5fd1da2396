"""The chat: how soon it answers on a large graph, and its AIML interpreter beside python-aiml."""

import csv
import itertools
import json
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

from harness import BENCHES, ENVIRONMENT, PYTHON, WORK, Bench, Command, once, table

STATIONS, FAULTS, ROUNDS, REPLIES = 1000, 100_000, 40, 5000
QUESTIONS = [
    "{station}2024年跳闸几次",
    "2024年3月有哪些故障",
    "哪条线路跳闸最多",
    "重合闸成功率",
    "{station}{line}最近一次跳闸",
    "{station}{line}最近一次故障的详情",
    "{station}{line}上次故障有没有类似案例",
    "{station}{line}上次故障前后发生了什么",
    "{station}有哪些设备",
    "{station}{line}的详细信息",
    "{station}{load}由谁供电",
    "{station}{line}带哪些负荷",
    "从{station}到{station}{load}的最短路径",
    "如果{station}{line}故障哪些负荷失电",
    "{station}{line}故障后怎么转供",
    "弹簧未储能是什么意思",
    "how many trips did {station} have in June 2024",
    "火星变跳了几次",
]


def gaps(command: Command, questions: list[str]) -> tuple[list[float], list[bytes]]:
    """The seconds that each answer came after the one before it, and the answers. The first includes starting."""
    asked = WORK / "questions.txt"
    asked.write_text("\n".join(questions) + "\n")
    with asked.open("rb") as stdin:
        stamps, answers = [time.perf_counter()], []
        child = subprocess.Popen(
            command, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=ENVIRONMENT
        )
        for line in child.stdout or []:
            stamps.append(time.perf_counter())
            answers.append(line)
    if child.wait() or len(answers) != len(questions):
        raise SystemExit(f"{command} stopped at {questions[len(answers) :][:1]}")
    return [later - earlier for earlier, later in itertools.pairwise(stamps)], answers


def percentile(seconds: list[float], share: float) -> str:
    return f"{1000 * sorted(seconds)[int(share * (len(seconds) - 1))]:.2f} ms"


def fill_store(bench: Bench, grid: Path) -> None:
    log = WORK / "faults.log"
    sizes = [f"--stations={STATIONS}", f"--faults={FAULTS}", "--faults-per-day=280", "--background=3", "--routine=0"]
    bench.empty_store()
    once(bench.command("simulate", *sizes, "--output", log, "--grid", grid))
    once(bench.command("import", "grid", grid))
    once(bench.command("import", "alarms", log))
    log.unlink()


def time_answers(bench: Bench, grid: Path) -> None:
    with grid.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    names: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        names.setdefault((row["station"], row["kind"]), []).append(row["name"])
    stations = [station for station, kind in names if kind == "load" and (station, "line") in names]
    chance, questions = random.Random(1), []
    for _ in range(ROUNDS + 1):
        station = chance.choice(stations)
        line, load = chance.choice(names[station, "line"]), chance.choice(names[station, "load"])
        questions += [question.format(station=station, line=line, load=load) for question in QUESTIONS]
    seconds, answers = gaps(bench.command("ask", "--json", "-"), questions)
    # The first round opens the store and builds the indexes.
    kinds = len(QUESTIONS)
    declined = [json.loads(answer)["intent"] is None for answer in answers]
    result = [
        [question, percentile(seconds[kinds + at :: kinds], 0.5), percentile(seconds[kinds + at :: kinds], 0.99)]
        + [str(sum(declined[kinds + at :: kinds]))]
        for at, question in enumerate(QUESTIONS)
    ]
    result.append(["All", percentile(seconds[kinds:], 0.5), percentile(seconds[kinds:], 0.99), ""])
    size = f"{len(rows)} pieces of equipment, {bench.json('status')[0]['events']} events"
    table(f"Answers on {size}; the first took {seconds[0]:.2f} s", ["Question", "p50", "p99", "Declined"], result)


def answers(bench: Bench) -> None:
    grid = WORK / "faults-grid.csv"
    fill_store(bench, grid)
    time_answers(bench, grid)


def alice(bench: Bench) -> None:
    """Both are whole programs that read the same files and inputs. The inputs are ALICE's own patterns."""
    folder = next(PYTHON.parent.parent.glob("lib/*/site-packages/aiml/botdata/alice"))
    bench.empty_store()
    bench.json("status")
    shutil.copytree(folder, WORK / "store" / "assets" / "aiml")
    text = "".join(file.read_text(errors="replace") for file in sorted(folder.glob("*.aiml")))
    patterns = re.findall(r"<pattern>([A-Z0-9*_ ]+)</pattern>", text)
    inputs = [re.sub(r"[*_]", "green tea", pattern).lower() for pattern in random.Random(1).sample(patterns, REPLIES)]
    rows = []
    commands: dict[str, Command] = {
        "gridtail": bench.command("ask", "--json", "-"),
        "python-aiml": [PYTHON, BENCHES / "peers" / "python_aiml.py", folder],
    }
    for name, command in commands.items():
        seconds, _ = gaps(command, ["hello", *inputs])
        with (WORK / "questions.txt").open("rb") as stdin:
            memory = once(command, stdin).memory()
        rows.append([name, f"{seconds[0]:.2f} s", f"{1000 * sum(seconds[1:]) / REPLIES:.3f} ms", memory])
    table(f"ALICE, {len(patterns)} patterns", ["Interpreter", "To the first reply", "Mean reply", "Peak memory"], rows)
    bench.empty_store()
