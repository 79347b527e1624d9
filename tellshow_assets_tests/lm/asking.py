"""Asking a model as a run does, and waiting on other processes."""

import time

import psutil

from tellshow_assets.lm.prompts import Prompt

BARE = Prompt(template="{passage}", max_tokens=20)


def ask(reteller, passages, prompt=BARE, repeat=1):
    """The answers, in the passages' order."""
    requests = [reteller.request(prompt, str(passage), repeat) for passage in passages]
    answers = reteller.answer(requests, "Asking")
    return [answers[request.key] for request in requests]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
