import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

const WIDTH = 32;
const INNER = 48;
const LAYERS = 2;
const POSITIONS = 64;
export const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ...LETTERS];

type Shapes = [name: string, shape: number[]][];

function shapes(): Shapes {
  const modules: Shapes = [["embeddings.LayerNorm", [WIDTH]]];
  const ofLayer: Shapes = [
    ["attention.self.query", [WIDTH, WIDTH]],
    ["attention.self.key", [WIDTH, WIDTH]],
    ["attention.self.value", [WIDTH, WIDTH]],
    ["attention.output.dense", [WIDTH, WIDTH]],
    ["attention.output.LayerNorm", [WIDTH]],
    ["intermediate.dense", [INNER, WIDTH]],
    ["output.dense", [WIDTH, INNER]],
    ["output.LayerNorm", [WIDTH]],
  ];
  for (let layer = 0; layer < LAYERS; layer++) {
    for (const [name, shape] of ofLayer) modules.push([`encoder.layer.${layer}.${name}`, shape]);
  }
  const all: Shapes = [
    ["embeddings.word_embeddings.weight", [WORDS.length, WIDTH]],
    ["embeddings.position_embeddings.weight", [POSITIONS, WIDTH]],
    ["embeddings.token_type_embeddings.weight", [2, WIDTH]],
  ];
  for (const [name, shape] of modules) {
    all.push([`${name}.weight`, shape], [`${name}.bias`, shape.slice(0, 1)]);
  }
  return all;
}

/** A safetensors file of fixed pseudo-random numbers. */
function weights() {
  const header: Record<string, object> = {};
  const numbers: number[] = [];
  let noise = 1;
  for (const [name, shape] of shapes()) {
    const start = 4 * numbers.length;
    const centre = name.endsWith("LayerNorm.weight") ? 1 : 0;
    for (let left = shape.reduce((a, b) => a * b); left > 0; left--) {
      noise = (noise * 48_271) % 2_147_483_647;
      numbers.push(centre + (noise / 2_147_483_647 - 0.5) / 2);
    }
    header[name] = { dtype: "F32", shape, data_offsets: [start, 4 * numbers.length] };
  }
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(json.length));
  return Buffer.concat([length, json, Buffer.from(new Float32Array(numbers).buffer)]);
}

/** Writes an embedding model of a few kilobytes. Each letter is a word, and a window holds 30. */
export async function writeTinyBert(folder: string, architecture: string, pooling: string) {
  const files = {
    "config.json": {
      model_type: architecture,
      vocab_size: WORDS.length,
      hidden_size: WIDTH,
      intermediate_size: INNER,
      num_hidden_layers: LAYERS,
      num_attention_heads: 2,
      max_position_embeddings: POSITIONS,
      type_vocab_size: 2,
      layer_norm_eps: 1e-12,
      hidden_act: "gelu",
    },
    "tokenizer.json": {
      added_tokens: [],
      pre_tokenizer: { type: "Whitespace" },
      post_processor: { type: "BertProcessing", cls: ["[CLS]", 2], sep: ["[SEP]", 3] },
      model: {
        type: "WordLevel",
        unk_token: "[UNK]",
        vocab: Object.fromEntries(WORDS.map((word, id) => [word, id])),
      },
    },
    "sentence_bert_config.json": { max_seq_length: 32 },
    "1_Pooling/config.json": { pooling_mode: pooling },
  };
  await mkdir(join(folder, "1_Pooling"), { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    await writeFile(join(folder, name), JSON.stringify(content));
  }
  await writeFile(join(folder, "model.safetensors"), weights());
}
