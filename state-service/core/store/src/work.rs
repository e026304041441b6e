//! A read or a write with its types erased. The store has hundreds of callers, and the code that
//! moves their work to a thread and back would otherwise be compiled for each.

use std::{
    any::Any,
    marker::PhantomData,
    pin::Pin,
    task::{Context, Poll},
};

use futures::future::BoxFuture;

use crate::{Db, Result};

pub(crate) type AnyValue = Box<dyn Any + Send>;
pub(crate) type Work = Box<dyn FnOnce(&Db) -> Result<AnyValue> + Send>;

/// A read or a write, which starts when it is awaited.
#[must_use = "it does nothing until it is awaited"]
pub struct Operation<'a, T> {
    running: BoxFuture<'a, Result<AnyValue>>,
    value: PhantomData<fn() -> T>,
}

impl<'a, T: Send + 'static> Operation<'a, T> {
    /// `run` must return what the work that it is given returns.
    pub(crate) fn new(
        work: impl FnOnce(&Db) -> Result<T> + Send + 'static,
        run: impl FnOnce(Work) -> BoxFuture<'a, Result<AnyValue>>,
    ) -> Self {
        let work: Work = Box::new(move |db| Ok(Box::new(work(db)?)));
        Self { running: run(work), value: PhantomData }
    }
}

impl<T: 'static> Future for Operation<'_, T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let typed = |value: AnyValue| *value.downcast().expect("the work returned this type");
        self.running.as_mut().poll(context).map_ok(typed)
    }
}
