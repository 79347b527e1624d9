"""Books that the default models can't read, under Schröter and Du's preparation."""

from tellshow_assets_tests.studies import query, run

VILLAGE = "Die Bauern führten ihre Pferde über die Felder, und der Knecht Jakob pflügte den nassen Acker."
SEA = "Die Matrosen setzten ihre Segel gegen die Wellen, und der Kapitän Hinrich steuerte das schwere Schiff."


def test_german_books_get_lemma_topics_and_are_not_retold_into_nonsense(tmp_path, capsys):
    for name, sentence in {"dorf": VILLAGE, "meer": SEA}.items():
        paragraphs = (f"{sentence} Das geschah {number} Mal." for number in range(12))
        (tmp_path / f"{name}.txt").write_text("\n\n".join(paragraphs), encoding="utf-8")
    (tmp_path / "study.toml").write_text("""
        corpus.passage_words = 25
        lm.laptop.backend = "local"
        lda = { preset = "schroeter_du", chunk_words = 80 }
        topics = { methods = ["retell", "lda"], k = 2, seeds = 1, iterations = 50 }""")
    assert run(tmp_path) == 0
    assert "does not read German" in capsys.readouterr().err
    assert query(tmp_path, "SELECT DISTINCT status FROM retellings") == [("language",)]
    assert query(tmp_path, "SELECT method, passages FROM topic_models") == [("lda", 24)]
    words = {word for (word,) in query(tmp_path, "SELECT word FROM vocabulary")}
    assert {"pferd", "feld", "welle"} <= words
    assert not {"pferde", "jakob", "über"} & words
