"""`tellshow plan` for TopicGPT and a judge, beside what a run then asks."""

from tellshow_assets.commands.cli import main
from tellshow_assets_tests.fake_server import FakeServer, completion
from tellshow_assets_tests.faults.runs import refresh
from tellshow_assets_tests.studies import edit, make_study


def planned(study, capsys, prompt):
    """The requests and tokens read in each row of this prompt."""
    capsys.readouterr()
    assert main(["plan", str(study)]) == 0
    rows = [line.partition(prompt)[2].split() for line in capsys.readouterr().out.splitlines() if prompt in line]
    return [[int(cell.replace(",", "")) for cell in row[1:3]] for row in rows]


def test_topicgpt_takes_no_more_than_was_planned(tmp_path, capsys):
    with FakeServer(lambda _: completion("Grief")) as server:
        study = make_study(
            tmp_path, server, books=1, settings='[topics]\nmethods = ["topicgpt"]\n[topicgpt]\nsample = 4'
        )
        ((requests, tokens),) = planned(study, capsys, "TopicGPT, at most")
        refresh(study, report=False, checks=True)
    assert requests == len(server.requests)
    assert tokens >= sum(len(message["content"]) for each in server.requests for message in each["messages"]) / 4
    assert planned(study, capsys, "TopicGPT, at most") == []


def test_a_judge_is_planned_by_the_last_sheets(study_copy, capsys):
    edit(study_copy / "study.toml", "k = [3]", "k = [6]\nseeds = 1")  # three topics leave no intruder to rate
    refresh(study_copy, report=False)
    with FakeServer(lambda _: completion("Rating: 1")) as server:
        judge = f'[validation.judge]\nbackend = "openai"\nmodel = "judge"\nbase_url = "{server.base_url}"\n'
        edit(study_copy / "study.toml", "[topics]", f"{judge}[topics]")
        ((requests, _),) = planned(study_copy, capsys, "the last run's sheets")
        refresh(study_copy, report=False)
    assert requests == len(server.requests) > 0
