"""Runs in crowd-kit's own environment: reads a pickled table on standard input, answers with a pickle."""

import pickle
import sys
import time
import warnings

from crowdkit.aggregation import DawidSkene

warnings.simplefilter("ignore")
while sys.stdin.buffer.peek(1):
    claims = pickle.load(sys.stdin.buffer).rename(columns={"item": "task", "contributor": "worker"})
    started = time.process_time()
    labels = DawidSkene().fit_predict(claims)
    pickle.dump((labels, time.process_time() - started), sys.stdout.buffer)
    sys.stdout.flush()
