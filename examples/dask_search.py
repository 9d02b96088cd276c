"""Searches with several seeds on a Dask cluster, and keeps the best model.

    python dask_search.py words.train model.json --seeds 8
    python dask_search.py words.train model.json --seeds 200 --scheduler tcp://HOST:8786

Without --scheduler it starts a cluster on this machine, on the loopback address. Each worker needs dfalearn.
"""

import argparse
from contextlib import ExitStack
from typing import Any

from distributed import Client, LocalCluster

import dfalearn


def run_search(seed: int, words: list[tuple[Any, bool]], effort: float) -> dfalearn.Dfa:
    """One search, on one core: Dask decides how many run at once."""
    model: dfalearn.Dfa = dfalearn.learn(words, algorithm="beam", effort=effort, seed=seed, threads=1, progress=False)
    return model


def find_best_model(client: Client, words: list[tuple[Any, bool]], seeds: int, effort: float) -> dfalearn.Dfa:
    """The model with the fewest states. A tie goes to the first seed, so the cluster's size makes no difference."""
    [shared] = client.scatter([words], broadcast=True, hash=False)
    models: list[dfalearn.Dfa] = client.gather(
        [client.submit(run_search, seed, shared, effort) for seed in range(seeds)]
    )
    return min(models, key=lambda model: model.state_count)


def start_local_cluster(workers: int | None) -> LocalCluster:
    """Worker processes that only this machine can reach."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # The scheduler serves HTTP even without a dashboard, and by default on every interface.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sample", help="labelled words")
    parser.add_argument("model", help="where to save the best model")
    parser.add_argument("--seeds", type=int, default=8, help="the number of searches")
    parser.add_argument("--effort", type=float, default=1.0, help="how hard each one searches")
    parser.add_argument("--scheduler", help="the address of a running cluster")
    parser.add_argument("--workers", type=int, help="the size of the local cluster [default: every core]")
    arguments = parser.parse_args()

    words = dfalearn.read_words(arguments.sample)
    with ExitStack() as stack:
        cluster = arguments.scheduler or stack.enter_context(start_local_cluster(arguments.workers))
        model = find_best_model(stack.enter_context(Client(cluster)), words, arguments.seeds, arguments.effort)
    model.save(arguments.model)
    print(f"The best of {arguments.seeds} models has {model.state_count} states.\n{model.report}")


if __name__ == "__main__":
    main()
