import threading

import pytest

from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.engine import NO_SYSTEM_ROLE
from tellshow_assets.lm.prompts import Prompt
from tellshow_assets.lm.reteller import FAILURES_IN_A_ROW
from tellshow_assets_tests.fake_server import FakeServer, completion, failure, user_message
from tellshow_assets_tests.lm.asking import ask

FINE = completion("A story.")


@pytest.mark.parametrize(
    ("reply", "finish", "asked"),
    [
        (FINE, "stop", 1),
        (completion("A sto\ud83d", "length"), "length", 1),
        (failure(400, "No.", "content_filter"), "refused", 1),
        (completion(None, "content_filter"), "refused", 1),
        (completion(None, refusal="No."), "refused", 1),
        (failure(400, "This model's maximum context length is 8 tokens."), "too_long", 1),
        (completion("A story.", prompt_tokens=100), "prompt_cut", 1),
        (completion(None, reasoning_content="Let me see."), "stop", 2),
        (completion("<think>Let me see", "length"), "length", 2),
        (failure(500, "Oops."), "error", 3),
        (failure(422, "Bad field in {'role': 'system', 'content': ''}"), "error", 3),
        ((200, {"hello": 1}, {}), "error", 3),
        ((200, {"choices": [{"message": {"content": [1]}}]}, {}), "error", 3),
    ],
)
def test_each_reply_is_classed_and_only_passing_failures_are_asked_again(reteller, reply, finish, asked):
    with FakeServer(lambda _: reply) as server:
        runs = [ask(reteller(server), ["word " * 300])[0] for _ in range(3)]
    assert ({answer.finish_reason for answer in runs}, len(server.requests)) == ({finish}, asked)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (failure(401, "Wrong key."), "refused the key"),
        (failure(404, "No such model.", "model_not_found"), "has no model 'fake'"),
        (failure(429, "Pay up.", "insufficient_quota"), "quota"),
        (failure(307, "Moved.", headers={"Location": "/elsewhere"}), "redirects"),
    ],
)
def test_a_fault_that_every_passage_would_meet_stops_at_once(reteller, reply, cause):
    with FakeServer(lambda _: reply) as server, pytest.raises(StudyError, match=cause):
        ask(reteller(server, concurrency=1, retries=5), range(10))
    assert len(server.requests) == 1


def test_the_wait_is_as_long_as_the_server_asks(reteller, monkeypatch):
    waits, replies = [], [failure(429, "Slow down.", headers={"Retry-After": 37}), FINE]

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr("anyio.sleep", sleep)
    with FakeServer(lambda _: replies.pop(0)) as server:
        assert ask(reteller(server, retries=1), ["a"])[0].text == "A story."
    assert waits == [pytest.approx(37, abs=1)]


def test_a_slow_answer_holds_up_no_other_slot(reteller):
    together, rest_done = threading.Barrier(4), threading.Event()

    def reply(request):
        number = int(user_message(request))
        if number < 4:
            together.wait(20)
        if number == 29:
            rest_done.set()
        return FINE if number or rest_done.wait(20) else failure(500, "Starved.")

    with FakeServer(reply) as server:
        assert {answer.finish_reason for answer in ask(reteller(server, concurrency=4), range(30))} == {"stop"}


def test_a_dead_server_stops_the_run(reteller):
    with FakeServer(lambda _: failure(503, "Down.")) as server, pytest.raises(StudyError, match=r"in a row.*Down"):
        ask(reteller(server, concurrency=1), range(100))
    assert len(server.requests) == FAILURES_IN_A_ROW


def test_passages_that_always_fail_do_not_look_like_a_dead_server(reteller):
    with FakeServer(lambda request: failure(500, "Oops.") if int(user_message(request)) % 2 else FINE) as server:
        for _ in range(2):
            answers = ask(reteller(server, concurrency=1), range(50))
    assert [answer.finish_reason for answer in answers] == ["stop", "error"] * 25


def test_requests_adapt_to_what_the_model_takes(reteller):
    def reply(request):
        if request["messages"][0]["role"] == "system":
            return failure(400, "System role not supported")
        if "max_tokens" in request:
            return failure(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
        return FINE

    with FakeServer(reply) as server:
        answers = ask(reteller(server, concurrency=1), "abc")
    assert {(answer.text, answer.note) for answer in answers} == {("A story.", NO_SYSTEM_ROLE)}
    assert len(server.requests) == 5


def test_openais_key_goes_to_no_other_server(reteller, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-only")
    with FakeServer() as server:
        ask(reteller(server), ["a"])
    assert server.keys == {"Bearer none"}


def test_the_cap_is_never_passed_and_a_higher_one_goes_on(reteller):
    prices, prompt = {"input_price": 1e3, "output_price": 1e4}, Prompt(template="{passage}", max_tokens=100)
    with FakeServer(lambda _: completion("A story.", prompt_tokens=10)) as server:  # 0.21 each, of 1.03 at most
        for _ in range(2):
            with pytest.raises(StudyError, match="spending_cap"):
                ask(capped := reteller(server, spending_cap=3, **prices), range(20), prompt)
            assert (len(server.requests), capped.spent) == (10, pytest.approx(2.1))
        ask(reteller(server, spending_cap=6, **prices), range(20), prompt)
    assert len(server.requests) == 20


def test_the_key_of_stored_retellings_never_changes(reteller):
    request = reteller(backend="openai", model="m").request(Prompt(template="{passage}", system="s"), "Text.")
    assert request.key == "3da47afa6135472e6dae418f40ed66ae"
