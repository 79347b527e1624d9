from types import SimpleNamespace

RequestOutputKind = SimpleNamespace(FINAL_ONLY=2)


class SamplingParams(SimpleNamespace):
    temperature = top_p = 1.0
