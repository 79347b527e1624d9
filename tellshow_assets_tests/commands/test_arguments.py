"""What the command says to a slip in its arguments."""

import pytest

from tellshow_assets import __version__
from tellshow_assets.commands.cli import main


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 0, "tellshow init sample --sample"),
        (["--version"], 0, f"tellshow {__version__}"),
        (["run", "My", "Novels"], 2, "Put quotes around"),
        (["search", "novels", "a", "mother's", "grief"], 2, "Put quotes around"),
        (["run", "--fast"], 2, "run doesn't take `--fast`.\n"),
    ],
)
def test_arguments_that_run_no_command(capsys, arguments, status, message):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert stop.value.code == status
    assert message in "".join(capsys.readouterr())


def test_a_search_that_names_only_its_study_asks_for_words(finished_study, capsys):
    assert main(["search", str(finished_study)]) == 1
    assert "Give either words" in capsys.readouterr().err
