"""Ray, on a cluster of two nodes that listens and speaks on loopback only."""

import secrets
import socket
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.pool import Pool
from tellshow_assets_tests.lm.asking import ask
from tellshow_assets_tests.lm.tiny import make_checkpoint
from tellshow_assets_tests.studies import make_study, query, run, wait_until

pytestmark = [pytest.mark.usefixtures("own_models"), pytest.mark.skipif(sys.platform != "linux", reason="Ray clusters")]


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # or Ray swaps 127.0.0.1 for an outside address
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    from ray._private import ray_constants

    assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported too early to be kept on loopback"


@contextmanager
def cluster_that_loses_a_node(monkeypatch):
    """Yields its address. The second node is killed once both workers have passages in hand."""
    from ray.cluster_utils import Cluster

    cluster, collect = Cluster(shutdown_at_exit=False), Pool._collect

    def collect_after_kill(pool, seat):
        if cluster.worker_nodes and all(each.in_hand for each in pool._seats):
            cluster.remove_node(*cluster.worker_nodes, allow_graceful=False)
            # A worker outlives its node by a moment, in which so small a model could finish.
            pings = [each.worker._actor.__ray_ready__ for each in pool._seats]
            wait_until(lambda: any(ping.remote().future().exception() for ping in pings))
        # No answer is taken until then, so the first worker to load can't finish alone.
        return [] if cluster.worker_nodes and seat.slots else collect(pool, seat)

    monkeypatch.setattr(Pool, "_collect", collect_after_kill)
    # A socket's path must be short, hence /tmp.
    with TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home, socket.socket() as closed:
        # Even with usage stats off, a head tells Ray's makers so, and without this file it asks the clouds'
        # metadata addresses where it is.
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("RAY_USAGE_STATS_REPORT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 1\n")
        monkeypatch.setenv("HOME", home)
        monkeypatch.setenv("RAY_TMPDIR", home)
        try:
            cluster.add_node(node_ip_address="127.0.0.1", include_dashboard=False, no_monitor=True)
            cluster.add_node(node_ip_address="127.0.0.1")
            yield cluster.address
        finally:
            cluster.shutdown()


def retell(folder, model, further=""):
    settings = f'[corpus]\npassage_words = 30\nsample = 160\n[lm.m]\nmodel = "{model}"\nmax_tokens = 8\n{further}'
    assert run(make_study(folder, settings=settings), "--until", "retellings") == 0
    return query(folder, "FROM retellings ORDER BY passage_id")


@pytest.mark.slow
def test_a_cluster_that_loses_a_node_gives_the_rows_of_one_machine(tmp_path, monkeypatch, capsys):
    model = make_checkpoint(tmp_path / "tiny")
    alone = retell(tmp_path / "alone", model)
    with cluster_that_loses_a_node(monkeypatch) as address:
        assert retell(tmp_path / "cluster", model, f'ray_address = "{address}"') == alone
    assert len(alone) == 160
    assert "A worker was lost" in capsys.readouterr().err


def test_a_closed_port_gets_a_plain_message(tmp_path, reteller):
    make_checkpoint(tmp_path / "tiny")
    with socket.socket() as closed, pytest.raises(StudyError, match="can't be joined"):
        closed.bind(("127.0.0.1", 0))
        ask(reteller(model="tiny", ray_address=f"127.0.0.1:{closed.getsockname()[1]}"), ["a"])


def test_a_head_on_loopback_needs_approval_if_it_has_other_machines(tmp_path, reteller, monkeypatch):
    make_checkpoint(tmp_path / "tiny")
    monkeypatch.setattr("tellshow_assets.lm.cluster._join", lambda _: None)
    monkeypatch.setattr("ray.nodes", lambda: [{"Alive": True, "NodeManagerAddress": "other", "Resources": {}}])
    monkeypatch.setattr("ray.util.get_node_ip_address", lambda: "here")
    with pytest.raises(StudyError, match="other machines, through"):
        ask(reteller(model="tiny", ray_address="127.0.0.1:6379"), ["a"])
