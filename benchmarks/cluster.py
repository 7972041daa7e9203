"""What jobs ask of a cluster against what they use, on a background of 1,000 speakers and 30 hours.

The background is copies of a smaller one.
"""

import json
import math
import re
from dataclasses import replace

import yaml

from benchmarks.timing import print_costs
from harness.running import snakemake
from promptsv.audio.reading import read_audio
from promptsv.corpora.writing import write_data_dir
from promptsv.data.dataset import read_data_dir
from promptsv.pipeline.config import ROOT

SPEAKERS, SECONDS, RATE = 1000, 30 * 3600, 16_000
_JOB = re.compile(r"^\w*(?:rule|checkpoint) (\S+):\n((?:    .*\n)*)", re.MULTILINE)


def prepare(dataset, folder):
    """Gives the settings of a run on the large background."""
    utterances = read_data_dir(dataset / "background")
    seconds = sum(len(read_audio(u.clip, RATE)) for u in utterances) / RATE
    groups = math.ceil(SPEAKERS / len({u.speaker for u in utterances}))
    copies = [
        replace(u, id=f"{copy:03}-{u.id}", speaker=f"{copy % groups}-{u.speaker}")
        for copy in range(math.ceil(SECONDS / seconds))
        for u in utterances
    ]
    write_data_dir(folder / "large/background", copies, {})
    entry = {"path": str(dataset), "background": [{"path": str(folder / "large")}]}
    return {"datasets": {"large": entry | {"lexicon": str(dataset / "lexicon.txt")}}}


def print_requests(folder, settings):
    """For each rule that has run, its job with the most memory."""
    largest = {}
    profile = yaml.safe_load((ROOT / "workflow/profiles/slurm/config.yaml").read_text())
    defaults = (f"{name}={amount}" for name, amount in profile["default-resources"].items())
    planned = snakemake(folder, settings, "-n", "--forceall", "--default-resources", *defaults)
    for rule, details in _JOB.findall(planned.stdout):
        if log := re.search(r"log: (.*)\.log", details):
            record = folder / "results" / f"{log[1]}.json"
            asked = (int(re.search(rf"{name}=(\d+)", details)[1]) for name in ("mem_mb", "runtime"))
            if record.exists():
                used = json.loads(record.read_text())
                row = (used["peak_megabytes"], used["cpu_seconds"] / 60, *asked)
                largest[rule] = max(row, largest.get(rule, row))
    print(f"{'rule':22}{'MB used':>9}{'asked':>7}{'CPU min':>9}{'asked':>7}")
    for rule, (megabytes, minutes, mem_mb, runtime) in largest.items():
        print(f"{rule:22}{megabytes:9.0f}{mem_mb:7}{minutes:9.1f}{runtime:7}")


def main(dataset, folder):
    settings = prepare(dataset, folder)
    snakemake(folder, settings)
    print_costs(folder)
    print_requests(folder, settings)
