"""The trials' command lines, and their output."""

import argparse
from contextlib import contextmanager

from tests.fakes.postgres import Cluster

ENGINES = ("sqlite", "postgres")


def options(about: str, *, engines=ENGINES, **sizes):
    parser = argparse.ArgumentParser(description=about)
    if engines:
        parser.add_argument("--engines", nargs="+", choices=engines, default=engines)
    for name, size in sizes.items():
        parser.add_argument(f"--{name}", type=int, default=size, help=f"default: {size}")
    return parser.parse_args()


@contextmanager
def server_for(engine: str, *, migrated=True):
    """Lend a PostgreSQL server with its default settings and a database's URL, or two Nones."""
    if engine == "sqlite":
        yield None, None
    else:
        with Cluster(durable=True) as cluster, cluster.database(migrated=migrated) as url:
            yield cluster, url


def show(title: str, figures: dict) -> None:
    print(title)
    for name, value in figures.items():
        print(f"  {name:<48}{round(value, 3) if isinstance(value, float) else value}", flush=True)
