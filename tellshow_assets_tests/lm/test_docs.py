import re
from pathlib import Path

from tellshow_assets.pipeline.study import load_study

PAGE = Path(__file__).parents[2] / "docs" / "language-models.md"


def test_the_pages_study_files_load_and_the_last_is_the_papers_grid(tmp_path):
    for example in re.findall(r"```toml\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        (tmp_path / "study.toml").write_text(example, encoding="utf-8")
        cells = load_study(tmp_path).cells
    models, prompts = ("gpt", "llama", "phi", "gemma"), ("summarize", "describe", "paraphrase")
    assert [cell.name for cell in cells] == [f"{model}_{prompt}" for model in models for prompt in prompts]
    assert {cell.wording().max_tokens for cell in cells} == {1024}
