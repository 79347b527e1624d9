"""A tiny Llama checkpoint with random weights, whose vocabulary is the sample stories' commonest words."""

import json
import re
from collections import Counter

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from tellshow_assets_tests.studies import STORIES

WIDTH, INNER, HEADS, KEY_HEADS, LAYERS, WORDS = 128, 192, 4, 2, 2, 500
TEMPLATE = "{% for m in messages %}{{ m.role }} {{ m.content }} <end> {% endfor %}assistant "
CONFIG = {
    "model_type": "llama",
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "num_attention_heads": HEADS,
    "num_key_value_heads": KEY_HEADS,
    "num_hidden_layers": LAYERS,
    "vocab_size": WORDS,
    "max_position_embeddings": 1024,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10_000,
    "tie_word_embeddings": False,
}


def make_checkpoint(folder, template=TEMPLATE, **changes):
    folder.mkdir(parents=True, exist_ok=True)
    config = CONFIG | changes
    save_file(_weights(config["tie_word_embeddings"]), folder / "model.safetensors")
    common = Counter(re.findall(r"[a-z]+", " ".join(story.read_text("utf-8") for story in STORIES[:3])))
    words = ["<unknown>", "<end>", *(word for word, _ in common.most_common(WORDS - 2))]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unknown>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.add_special_tokens(words[:2])
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": template, "eos_token": "<end>"}))
    return folder


def _weights(tied):
    random, key_width = np.random.default_rng(0), WIDTH // HEADS * KEY_HEADS
    shapes = {"model.embed_tokens": (WORDS, WIDTH), "model.norm": (WIDTH,)}
    shapes |= {} if tied else {"lm_head": (WORDS, WIDTH)}
    layer = {
        "input_layernorm": (WIDTH,),
        "post_attention_layernorm": (WIDTH,),
        "self_attn.q_proj": (WIDTH, WIDTH),
        "self_attn.k_proj": (key_width, WIDTH),
        "self_attn.v_proj": (key_width, WIDTH),
        "self_attn.o_proj": (WIDTH, WIDTH),
        "mlp.gate_proj": (INNER, WIDTH),
        "mlp.up_proj": (INNER, WIDTH),
        "mlp.down_proj": (WIDTH, INNER),
    }
    shapes |= {f"model.layers.{number}.{name}": shape for number in range(LAYERS) for name, shape in layer.items()}
    return {
        f"{name}.weight": (
            random.uniform(0.5, 1.5, shape) if len(shape) == 1 else random.normal(0, shape[1] ** -0.5, shape)
        ).astype(np.float32)
        for name, shape in shapes.items()
    }
