"""Scores and summaries for the tests of evaluation."""

import math

import numpy as np

from promptsv.evaluation.metrics import Costs
from promptsv.evaluation.speakers import Speakers
from promptsv.evaluation.summarise import summarise
from promptsv.scoring.scores import Scores


def scores(values, threshold=math.nan):
    return Scores(values, np.zeros(len(values), np.int8), threshold)


def summary_of(trials, speakers=None, name="list", **systems):
    return summarise(name, trials, speakers or Speakers.of(trials), systems.items(), Costs())
