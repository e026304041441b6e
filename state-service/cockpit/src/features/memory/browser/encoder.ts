// From a leased batch to its vectors.
import { type Block, loadBert, type ReadTensor } from "./bert";
import type { Batch, Layout } from "./messages";
import { pool } from "./pooling";

/** Each shape of block is compiled anew, so lengths are rounded up to a multiple of this. */
const LENGTH_STEP = 16;
const BLOCK_TOKENS = 512;
/** The attention score of padding, which gives it no weight. */
const IGNORED = -1e9;
const FLOAT_BYTES = 4;

interface Window {
  /** Its place in the batch. */
  index: number;
  tokens: number[];
}

function tensorReader({ tensors }: Layout, weights: Blob): ReadTensor {
  return async (name) => {
    let start = 0;
    for (const tensor of tensors) {
      const end = start + tensor.rows * tensor.columns * FLOAT_BYTES;
      if (tensor.name === name) {
        const bytes = await weights.slice(start, end).arrayBuffer();
        return { ...tensor, numbers: new Float32Array(bytes) };
      }
      start = end;
    }
    throw new Error(`The model has no tensor named ${name}`);
  };
}

function decodeFloats(base64: string) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Float32Array(bytes.buffer);
}

const paddedLength = ({ tokens }: Window) => LENGTH_STEP * Math.ceil(tokens.length / LENGTH_STEP);

/** Groups of windows with one padded length. Their sizes are powers of two, for few shapes. */
function* groupsOf(batch: Batch): Generator<[length: number, windows: Window[]]> {
  const all = batch.windows.map((tokens, index) => ({ index, tokens }));
  for (const [length, windows] of Map.groupBy(all, paddedLength)) {
    while (windows.length > 0) {
      const most = Math.min(windows.length, Math.ceil(BLOCK_TOKENS / length));
      yield [length, windows.splice(0, 2 ** Math.floor(Math.log2(most)))];
    }
  }
}

/** The function returned gives the vectors of a batch's windows, end to end. */
export async function loadEncoder(layout: Layout, weights: Blob) {
  const { width, pooling } = layout;
  const read = tensorReader(layout, weights);
  const positions = (await read("embeddings.position_embeddings.weight")).numbers;
  const segments = (await read("embeddings.token_type_embeddings.weight")).numbers;
  const forward = await loadBert(layout, read);

  function blockOf(windows: Window[], length: number, vocabulary: Float32Array): Block {
    const count = windows.length;
    const inputs = new Float32Array(count * length * width);
    const mask = new Float32Array(count * length).fill(IGNORED);
    for (const [place, { tokens }] of windows.entries()) {
      for (const [position, token] of tokens.entries()) {
        const row = place * length + position;
        mask[row] = 0;
        for (let column = 0; column < width; column++) {
          const ofToken = vocabulary[token * width + column] ?? 0;
          const ofPosition = positions[position * width + column] ?? 0;
          inputs[row * width + column] = ofToken + ofPosition + (segments[column] ?? 0);
        }
      }
    }
    return { count, length, inputs, mask };
  }

  return async function embed(batch: Batch) {
    const vocabulary = decodeFloats(batch.rows);
    const vectors = new Float32Array(batch.windows.length * width);
    for (const [length, windows] of groupsOf(batch)) {
      const state = await forward(blockOf(windows, length, vocabulary));
      for (const [place, { index, tokens }] of windows.entries()) {
        const start = place * length * width;
        const rows = state.subarray(start, start + tokens.length * width);
        vectors.set(pool(rows, width, pooling), index * width);
      }
    }
    return vectors;
  };
}
