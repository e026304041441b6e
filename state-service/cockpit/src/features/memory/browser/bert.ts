// The BERT encoder's forward pass. A jax-js function frees its arguments, unless given `.ref`.
import { jit, nn, numpy as np, tree } from "@jax-js/jax";
import type { Layout } from "./messages";

type Affine = { weight: np.Array; bias: np.Array };

type Attention = { query: Affine; key: Affine; value: Affine };

type Output = {
  projection: Affine;
  attentionNorm: Affine;
  expand: Affine;
  contract: Affine;
  outputNorm: Affine;
};

type Layer = { attention: Attention; output: Output };

export interface Tensor {
  numbers: Float32Array<ArrayBuffer>;
  rows: number;
  columns: number;
}

export type ReadTensor = (name: string) => Promise<Tensor>;

/** Windows that are padded to one length. */
export interface Block {
  count: number;
  length: number;
  /** A row for each token. */
  inputs: Float32Array<ArrayBuffer>;
  /** For each token, what is added to its attention scores. */
  mask: Float32Array<ArrayBuffer>;
}

function dense(input: np.Array, { weight, bias }: Affine) {
  return np.matmul(input, weight.transpose()).add(bias);
}

function normalise(input: np.Array, { weight, bias }: Affine, epsilon: number) {
  const centred = input.ref.sub(input.mean(-1, { keepdims: true }));
  const variance = np.square(centred.ref).mean(-1, { keepdims: true });
  const deviation = np.sqrt(variance.add(epsilon));
  return centred.div(deviation).mul(weight).add(bias);
}

function attend(state: np.Array, mask: np.Array, weights: Attention, { heads, width }: Layout) {
  const [count = 0, length = 0] = mask.shape;
  const byHead = (rows: np.Array) => rows.reshape([count, length, heads, width / heads]);
  const queries = byHead(dense(state.ref, weights.query));
  const keys = byHead(dense(state.ref, weights.key));
  const values = byHead(dense(state, weights.value));
  const bias = mask.reshape([count, 1, 1, length]);
  return nn.dotProductAttention(queries, keys, values, { bias }).reshape([count * length, width]);
}

function finishLayer(input: np.Array, attended: np.Array, weights: Output, epsilon: number) {
  const projected = input.add(dense(attended, weights.projection));
  const state = normalise(projected, weights.attentionNorm, epsilon);
  const expanded = nn.gelu(dense(state.ref, weights.expand), { approximate: false });
  const output = state.add(dense(expanded, weights.contract));
  return normalise(output, weights.outputNorm, epsilon);
}

async function loadAffine(name: string, layout: Layout, read: ReadTensor): Promise<Affine> {
  const { numbers, rows, columns } = await read(`${name}.weight`);
  const hasBias = layout.tensors.some((tensor) => tensor.name === `${name}.bias`);
  const bias = hasBias ? (await read(`${name}.bias`)).numbers : new Float32Array(rows);
  return { weight: np.array(numbers, { shape: [rows, columns] }), bias: np.array(bias) };
}

async function loadLayer(index: number, layout: Layout, read: ReadTensor): Promise<Layer> {
  const load = (name: string) => loadAffine(`encoder.layer.${index}.${name}`, layout, read);
  return {
    attention: {
      query: await load("attention.self.query"),
      key: await load("attention.self.key"),
      value: await load("attention.self.value"),
    },
    output: {
      projection: await load("attention.output.dense"),
      attentionNorm: await load("attention.output.LayerNorm"),
      expand: await load("intermediate.dense"),
      contract: await load("output.dense"),
      outputNorm: await load("output.LayerNorm"),
    },
  };
}

/** Puts the weights on the default device. The function returned gives a row for each token. */
export async function loadBert(layout: Layout, read: ReadTensor) {
  const inputNorm = await loadAffine("embeddings.LayerNorm", layout, read);
  const layers: Layer[] = [];
  for (let index = 0; index < layout.layers; index++) {
    layers.push(await loadLayer(index, layout, read));
  }
  // Each is compiled once for each shape of block, and all the layers share that code.
  const runNorm = jit((input: np.Array, norm: Affine) =>
    normalise(input, norm, layout.norm_epsilon),
  );
  // Compiled as one, these two lose SIMD in the projection, and a layer takes three times as long.
  const runAttention = jit((state: np.Array, mask: np.Array, weights: Attention) =>
    attend(state, mask, weights, layout),
  );
  const runOutput = jit((state: np.Array, attended: np.Array, weights: Output) =>
    finishLayer(state, attended, weights, layout.norm_epsilon),
  );

  return async function forward({ count, length, ...block }: Block): Promise<Float32Array> {
    const inputs = np.array(block.inputs, { shape: [count * length, layout.width] });
    const mask = np.array(block.mask, { shape: [count, length] });
    let state = runNorm(inputs, tree.ref(inputNorm));
    for (const { attention, output } of layers) {
      const attended = runAttention(state.ref, mask.ref, tree.ref(attention));
      state = runOutput(state, attended, tree.ref(output));
    }
    mask.dispose();
    return (await state.data()) as Float32Array;
  };
}
