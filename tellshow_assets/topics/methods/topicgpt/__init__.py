"""TopicGPT-lite (Lucy et al., section 3.2): a language model names a pool of topics, then assigns them by rank."""
