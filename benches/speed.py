"""Reading, storing and asking, beside lnav, ripgrep and the paper's pipeline in Python."""

import shutil
import subprocess
from collections import Counter
from pathlib import Path

from harness import BENCHES, ENVIRONMENT, PYTHON, TOOLS, WORK, Bench, Command, Timing, once, table, timed

FORMATS = {
    "spaces": [],
    "年月日, with suffixes": ["--dialect=east-china"],
    "时分秒": ["--dialect=xj"],
    "`<1>` and a path": ["--dialect=direct"],
    "CIM/E": ["--dialect=d5000"],
    "tabs, SOE": ["--dialect=nari"],
    "commas, English": ["--dialect=uk"],
    "CSV with a header": ["--dialect=southern"],
    "JSON Lines": ["--dialect=nanzi"],
    "spaces, GBK": ["--encoding=gbk"],
    "spaces, most texts distinct": ["--distinct"],
}
SPOOL_FILES = 100_000
RARE = "本体重瓦斯出口"


def lnav(log: Path) -> Timing:
    """Indexes the file and prints nothing."""
    return timed([TOOLS / "lnav", "-n", "-q", log])


def fresh_import(bench: Bench, log: Path) -> Timing:
    bench.empty_store()
    return once(bench.command("import", "alarms", log))


def classify(bench: Bench) -> None:
    bench.empty_store()
    rows = []
    for lines in bench.sizes:
        log = bench.log(lines)
        ours = timed(bench.command("classify", "--json", log))
        python = timed([PYTHON, BENCHES / "peers" / "pipeline.py", BENCHES.parent / "models" / "events.onnx", log])
        rows.append([f"{lines:,}", str(ours), ours.memory(), lnav(log).beside(ours), python.beside(ours)])
    table("`classify`", ["Lines", "gridtail", "Memory", "lnav opening it", "Python pipeline"], rows)


def formats(bench: Bench) -> None:
    rows = []
    for name, options in FORMATS.items():
        read, stored = [], []
        for lines in bench.sizes:
            log = bench.log(lines, *options)
            read.append(timed(bench.command("classify", "--json", log)))
            stored.append(fresh_import(bench, log))
        rows.append([name, *map(str, read), read[-1].memory(), *map(str, stored), stored[-1].memory()])
    sizes = [f"{lines:,}" for lines in bench.sizes]
    heading = ["Format", f"`classify` {sizes[0]}", *sizes[1:], "Memory", f"`import` {sizes[0]}", *sizes[1:], "Memory"]
    table("Each format", heading, rows)


def store(bench: Bench) -> None:
    lines = max(bench.sizes)
    log = bench.log(lines)
    ours = fresh_import(bench, log)
    disk = sum(path.stat().st_blocks * 512 for path in (WORK / "store").rglob("*"))
    sizes = f"{disk / 1e6:.0f} MB for {log.stat().st_size / 1e6:.0f} MB"
    row = [f"{lines:,}", str(ours), ours.memory(), sizes, lnav(log).beside(ours)]
    table("`import alarms`", ["Lines", "gridtail", "Memory", "On disk", "lnav opening it"], [row])

    month = ["--since=2024-01-01", "--until=2024-01-31"]
    station = Counter(event["station"] for event in bench.json("events", "--faults", *month)).most_common(1)[0][0]
    openings = f"^2024-01-.* {station} .* 分闸"
    questions: dict[str, tuple[Command, Command]] = {
        "`search` for a rare text": (["search", RARE], ["--fixed-strings", RARE]),
        "`events` for a station and a month": (["events", "--station", station, *month], [openings]),
        "`ask` for a station and a month": (["ask", f"{station}2024年1月有哪些故障"], [openings]),
    }
    alone = {name: timed(bench.command(*arguments)) for name, (arguments, _) in questions.items()}
    with bench.serving():
        served = {name: timed(bench.command(*arguments)) for name, (arguments, _) in questions.items()}
    rows = []
    for name, (_, pattern) in questions.items():
        peer = timed([TOOLS / "rg", *pattern, log])
        rows.append([name, str(peer), alone[name].against(peer), served[name].against(peer)])
    table(f"Questions over {lines:,} lines", ["Question", "ripgrep", "gridtail alone", "With `serve` running"], rows)


def commands(bench: Bench) -> None:
    cells: dict[str, list[str]] = {}
    grid, archive = WORK / "grid.csv", WORK / "backup.tar"
    for lines in bench.sizes:
        log = bench.log(lines, f"--grid={grid}")
        times = {"import alarms": fresh_import(bench, log)}
        event = bench.json("events", "--faults", "--limit=1")[0]
        archive.unlink(missing_ok=True)
        changing: dict[str, Command] = {
            "import alarms, again": ["import", "alarms", log],
            "import grid": ["import", "grid", grid],
            "label": ["label", event["id"], event["type"]],
            "backup": ["backup", archive],
        }
        reading: dict[str, Command] = {
            "status": ["status"],
            "events, all": ["events"],
            "events --json, all": ["events", "--json"],
            "search, a common text, 100 lines": ["search", "开关", "--limit=100"],
            "case": ["case", event["id"]],
            "ask, supply path": ["ask", f"{event['equipment']}由哪里供电"],
            "report": ["report"],
            "review": ["review"],
            "export graph": ["export", "graph"],
            "doctor": ["doctor", log],
        }
        times |= {name: once(bench.command(*arguments)) for name, arguments in changing.items()}
        times |= {name: timed(bench.command(*arguments)) for name, arguments in reading.items()}
        for name, timing in times.items():
            cells.setdefault(name, []).append(str(timing))
    heading = ["Command", *(f"{lines:,} lines" for lines in bench.sizes)]
    table("Commands, with no engine running", heading, [[name, *row] for name, row in cells.items()])


def spool(bench: Bench) -> None:
    folder = WORK / "spool"
    shutil.rmtree(folder, ignore_errors=True)
    once(bench.command("simulate", f"--lines={SPOOL_FILES}", "--dialect=d5000", "--encoding=gbk", "--spool", folder))
    row = [str(timed(bench.command("classify", folder))), str(fresh_import(bench, folder))]
    table(f"A spool folder of {SPOOL_FILES:,} files", ["`classify`", "`import alarms`"], [row])
    shutil.rmtree(folder)


def province(bench: Bench) -> None:
    """Ten cities' stations and faults. The log is piped, so the simulator's share of the cores is in the times."""
    rows = []
    for lines in (max(bench.sizes), 10 * max(bench.sizes)):
        simulate = bench.command("simulate", f"--lines={lines}", "--stations=600", "--faults-per-day=185")
        row = [f"{lines:,}"]
        for arguments in (["classify"], ["import", "alarms"]):
            bench.empty_store()
            with subprocess.Popen(simulate, stdout=subprocess.PIPE, env=ENVIRONMENT) as city:
                timing = once(bench.command(*arguments, "-"), city.stdout)
            row += [str(timing), timing.memory()]
        rows.append(row)
    table("A province", ["Lines", "`classify`", "Memory", "`import alarms`", "Memory"], rows)

    rows = []
    for faults in (13_500, 135_000):
        log = bench.simulated(f"--faults={faults}", "--background=10")
        timing, [status] = fresh_import(bench, log), bench.json("status")
        rows.append([f"{status['events']:,}", f"{status['alarms']:,}", str(timing), timing.memory()])
    table("A city with many events and few other lines", ["Events", "Lines", "`import alarms`", "Memory"], rows)
