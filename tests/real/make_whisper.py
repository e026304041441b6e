"""Writes a Whisper model of the hub in whisper.cpp's format, without PyTorch."""

import json
import struct
import sys
from pathlib import Path

import numpy
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

SIZES = [
    "vocab_size",
    "max_source_positions",
    "d_model",
    "encoder_attention_heads",
    "encoder_layers",
    "max_target_positions",
    "d_model",
    "decoder_attention_heads",
    "decoder_layers",
    "num_mel_bins",
]
# Applied in this order.
RENAMES = {
    "model.": "",
    "layers": "blocks",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
}


def integers(*values):
    return struct.pack(f"<{len(values)}i", *values)


def bytes_of_letters():
    """The vocabulary spells each byte as a printable letter."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    return {chr(byte): byte for byte in printable} | {chr(256 + at): byte for at, byte in enumerate(others)}


def tensor(name, values):
    for old, new in RENAMES.items():
        name = name.replace(old, new)
    is_half = values.ndim > 1 and "positional" not in name
    if "conv" in name and name.endswith("bias"):
        values = values.reshape(-1, 1)
    head = integers(values.ndim, len(name), is_half, *reversed(values.shape))
    return head + name.encode() + values.astype("<f2" if is_half else "<f4").tobytes()


def main(repository, target):
    def read(name):
        return json.loads(Path(hf_hub_download(repository, name)).read_text(encoding="utf-8"))

    config, vocabulary, byte_of = read("config.json"), read("vocab.json"), bytes_of_letters()
    filters = numpy.array(read("preprocessor_config.json")["mel_filters"], dtype="<f4")
    pieces = [integers(0x67676D6C, *(config[size] for size in SIZES), 1, *filters.shape), filters.tobytes()]
    pieces.append(integers(len(vocabulary)))
    for token in sorted(vocabulary, key=vocabulary.get):
        pieces.append(integers(len(token)) + bytes(byte_of[letter] for letter in token))
    weights = load_file(hf_hub_download(repository, "model.safetensors"))
    pieces += [tensor(name, values) for name, values in weights.items() if name.startswith("model.")]
    Path(target).write_bytes(b"".join(pieces))


if __name__ == "__main__":
    main(*sys.argv[1:])
