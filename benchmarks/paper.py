"""Table 9 of Lucy et al., with the default local model. $EVERY = 3 takes only every third book, to save time."""

import os
import sys

from benchmarks.library import kept_study
from benchmarks.measuring import corpus_folder
from tellshow_assets.commands.cli import main as tellshow

SETTINGS = """
corpus.sample = "paper"
lm.laptop.backend = "local"
retell.prompts = ["theme", "summarize", "describe", "paraphrase"]
topics = { methods = ["retell", "lda", "topicgpt"], k = [50], seeds = 5 }
"""


def main() -> None:
    corpus, every = corpus_folder(), int(os.environ.get("EVERY", "1"))
    books = sorted(path.name for path in (corpus / "books").iterdir())
    study = kept_study(corpus, f"paper{every}", SETTINGS, without=set(books) - set(books[::every]))
    sys.exit(tellshow(["run", str(study.folder)]))  # its summary has the leaderboard


if __name__ == "__main__":
    main()
