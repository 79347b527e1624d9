"""Which topic a name, question or concept means. It is tied to the topic that the user saw, and never moves."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tellshow_assets.core.digests import digest
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.record import Record
from tellshow_assets.core.spelling import fold
from tellshow_assets.topics.lineage import model_parts

TIES, SHOWN = "ties", "published-topics"  # in the record
TOPIC_ID = re.compile(r"t[0-9a-f]{12}")
WORDS = 10
SAME_WORDS = 0.8  # the share of its words with which a topic that had gone counts as back
OTHER_WORDS = 0.2  # under this share it has become another, by many small steps


class Topic(NamedTuple):
    model_id: str
    topic: int
    topic_id: str
    words: Sequence[str]


class DetachedError(StudyError):
    """The topic that was meant is not there. The message is part of a sentence."""


class Ties:
    def __init__(self, topics: Sequence[Topic], former: Mapping[str, str], record: Record) -> None:
        """`topics` are today's, the leading model's first, and `former` has today's id for each renamed model."""
        self._topics, self._former, self._record = topics, former, record
        self._seen = [[Topic(*topic) for topic in shown["topics"]] for shown in _last_shown(record).values()]

    def find(self, key: str, model_id: str | None, typed: int | str, words: Sequence[str] = ()) -> Topic:
        """Today's topic for a number or id that the user typed, perhaps with its words. `key` stands for that entry."""
        own = self._of_model(self._topics, model_id)
        if not self._topics:
            raise DetachedError("the study has no topics.")
        if isinstance(typed, str):
            tied: dict[str, Any] = {"topic_id": typed, "words": []}
        elif not (tied := self._record.get(TIES, key)):
            meant = self._meant(model_id, typed, words)
            tied = {"topic_id": meant and meant.topic_id, "words": meant.words if meant else words}
            if own or meant:
                self._record.put(TIES, key, tied)
        for topic in [*own, *self._topics]:
            if topic.topic_id == tied["topic_id"] and _share(tied["words"], topic) >= OTHER_WORDS:
                return topic
        if not own:
            raise DetachedError(f"the study has no model {model_id}.")
        nearest = _nearest(tied["words"], own, typed)
        if tied["words"] and _share(tied["words"], nearest) >= SAME_WORDS:
            return nearest
        gone = f"its topic ({', '.join(tied['words'])}) is no longer" if tied["words"] else f"its topic {typed} is not"
        raise DetachedError(
            f"{gone} in {nearest.model_id}. The nearest is topic {nearest.topic} ({', '.join(nearest.words)}), "
            f"whose id is {nearest.topic_id}."
        )

    def find_all(
        self, kind: str, name: str, model_id: str | None, typed: Sequence[int | str]
    ) -> dict[int | str, Topic]:
        """The topics that a question or concept gives by number or id. They must be of one model."""
        numbers = {each: int(each) for each in typed if str(each).isdecimal()}
        ids = {each: each for each in typed if TOPIC_ID.fullmatch(str(each))}
        found = {}
        for each, meant in (numbers | ids).items():
            # By its number alone, so that adding another to the list doesn't tie this one anew.
            key = digest(kind, fold(name), model_id, meant)
            try:
                found[each] = self.find(key, model_id, meant)
            except DetachedError as error:
                raise DetachedError(f"{error} In `topics`, give the id of the topic that you mean.") from error
        if len(models := sorted({topic.model_id for topic in found.values()})) > 1:
            raise DetachedError(f"its topics are in {' and '.join(models)}. Give the ids of topics of one model.")
        return found

    def _meant(self, model_id: str | None, number: int, words: Sequence[str]) -> Topic | None:
        """In the results that were last published, or else in today's. None if two copies differ on it."""
        for versions in (self._seen, [self._topics]):
            found = [_described(self._of_model(topics, model_id), number, words) for topics in versions]
            if by_id := {topic.topic_id: topic for topic in found if topic}:
                return next(iter(by_id.values())) if len(by_id) == 1 or words else None
        return None

    def _of_model(self, topics: Sequence[Topic], model_id: str | None) -> list[Topic]:
        """Unnamed, the leading one. For a k that is gone, as when the corpus has grown, the first with its lens."""
        ids = [self._former.get(topic.model_id, topic.model_id) for topic in topics]
        wanted = self._former.get(model_id or "", model_id)
        if wanted not in ids:
            wanted = next((each for each in ids if not wanted or model_parts(each)[0] == model_parts(wanted)[0]), None)
        return [topic for topic, each in zip(topics, ids, strict=True) if each == wanted]


def _described(topics: Sequence[Topic], number: int, words: Sequence[str]) -> Topic | None:
    if not words:
        return next((topic for topic in topics if topic.topic == number), None)
    nearest = _nearest(words, topics, number) if topics else None
    return nearest if nearest and _share(words, nearest) > 0.5 else None


def _nearest(words: Sequence[str], topics: Sequence[Topic], number: int | str) -> Topic:
    return max(topics, key=lambda topic: (_share(words, topic), topic.topic == number))


def _share(words: Sequence[str], topic: Topic) -> float:
    """Of these words, that the topic has. A tie without words has none to lose."""
    return len(set(words).intersection(topic.words)) / min(len(words), WORDS) if words else 1


def note_shown(topics: Iterable[Topic], record: Record, at: str | None = None) -> None:
    """These have been published, so they are what the user means from now on."""
    rows, last = [[*topic[:3], list(topic.words)] for topic in topics], _last_shown(record)
    if rows and [shown["topics"] for shown in last.values()] != [rows]:
        record.put(SHOWN, digest(rows, sorted(last)), {"after": sorted(last), "topics": rows}, at=at)


def _last_shown(record: Record) -> dict[str, dict]:
    """More than one, after two copies of the study have been brought together."""
    every = record.all(SHOWN)
    followed = {key for shown in every.values() for key in shown["after"]}
    return {key: shown for key, shown in every.items() if key not in followed}
