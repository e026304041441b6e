//! The contents of a chat, with the bytes that an adapter has already written for them. A request
//! then costs only the rendering of what is new.

use std::{
    fmt,
    ops::{Deref, Range},
    sync::{Arc, Weak},
};

use echo_shared::hash::Digest;
use parking_lot::Mutex;
use serde_json::value::RawValue;

use crate::Content;

/// The JSON items that stand for some contents in a request.
pub type Rendering = Arc<[Box<RawValue>]>;

/// Belongs to one content for as long as that does not change. Copies of a content share it.
#[derive(Clone, Default)]
pub struct RenderingSlot(Arc<Slot>);

type Slot = Mutex<Option<Kept>>;

/// The rendering of a run of contents, kept in the slot of the first.
struct Kept {
    format: Digest,
    start: usize,
    /// The slots of the run. A content that has changed since has another one.
    slots: Vec<Weak<Slot>>,
    rendering: Rendering,
}

impl fmt::Debug for RenderingSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RenderingSlot")
    }
}

/// A list of contents. Each way to change one gives it a new slot.
#[derive(Debug, Clone, Default)]
pub struct Contents {
    contents: Vec<Content>,
    slots: Vec<RenderingSlot>,
}

impl Deref for Contents {
    type Target = [Content];

    fn deref(&self) -> &[Content] {
        &self.contents
    }
}

impl Contents {
    pub fn slots(&self) -> &[RenderingSlot] {
        &self.slots
    }

    /// A copy that takes over from `spare` the start that the two share, and copies only the rest.
    pub fn copy_reusing(&self, mut spare: Self) -> Self {
        let pairs = self.slots.iter().zip(&spare.slots);
        let shared = pairs.take_while(|(own, other)| Arc::ptr_eq(&own.0, &other.0)).count();
        spare.contents.truncate(shared);
        spare.slots.truncate(shared);
        spare.contents.extend_from_slice(&self.contents[shared..]);
        spare.slots.extend_from_slice(&self.slots[shared..]);
        spare
    }

    pub fn push(&mut self, content: Content) {
        self.contents.push(content);
        self.slots.push(RenderingSlot::default());
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut Content> {
        *self.slots.get_mut(index)? = RenderingSlot::default();
        self.contents.get_mut(index)
    }

    pub fn last_mut(&mut self) -> Option<&mut Content> {
        self.get_mut(self.len().checked_sub(1)?)
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, Content> {
        self.slots.fill_with(RenderingSlot::default);
        self.contents.iter_mut()
    }

    /// Puts `content` in the place of the first `count`.
    pub fn replace_start(&mut self, count: usize, content: Content) {
        self.contents.splice(..count, [content]);
        self.slots.splice(..count, [RenderingSlot::default()]);
    }
}

impl RenderingSlot {
    /// The rendering that was kept for the contents from `start` on, and where those end. `format`
    /// must cover all that a rendering depends on, beside its contents and their place.
    pub fn kept(slots: &[Self], start: usize, format: Digest) -> Option<(Rendering, usize)> {
        let slot = slots.get(start)?.0.lock();
        let kept = slot.as_ref().filter(|kept| kept.format == format && kept.start == start)?;
        let end = start + kept.slots.len();
        let mut pairs = kept.slots.iter().zip(slots.get(start..end)?);
        let is_unchanged = pairs.all(|(then, now)| then.as_ptr() == Arc::as_ptr(&now.0));
        is_unchanged.then(|| (kept.rendering.clone(), end))
    }

    pub fn keep(slots: &[Self], run: Range<usize>, format: Digest, rendering: Rendering) {
        let Some(all @ [first, ..]) = slots.get(run.clone()) else { return };
        let slots = all.iter().map(|slot| Arc::downgrade(&slot.0)).collect();
        *first.0.lock() = Some(Kept { format, start: run.start, slots, rendering });
    }
}
