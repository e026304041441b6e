//! One user's data, inside a transaction. Nothing here leads to another user's handle.

use echo_shared::world::SharedWorld;
use jiff::Timestamp;

use crate::{Db, FromSql, Result, Row, ToSql, UserId};

#[derive(Clone, Copy)]
pub struct Space<'a> {
    pub(crate) db: &'a Db,
    pub(crate) user: UserId,
}

impl<'a> Space<'a> {
    pub fn user(self) -> UserId {
        self.user
    }

    /// For crates that keep tables of their own. Each of their queries must name [`Space::user`].
    pub fn db(self) -> Sql<'a> {
        Sql(self.db)
    }
}

/// Runs SQL in the transaction of a [`Space`]. Each method is that of [`Db`].
#[derive(Clone, Copy)]
pub struct Sql<'a>(&'a Db);

impl<'a> Sql<'a> {
    pub fn world(self) -> &'a SharedWorld {
        self.0.world()
    }

    pub fn now(self) -> Timestamp {
        self.0.now()
    }

    pub fn execute(self, sql: &'static str, params: &[&dyn ToSql]) -> Result<u64> {
        self.0.execute(sql, params)
    }

    pub fn queue(self, sql: &'static str, params: &[&dyn ToSql]) -> Result<()> {
        self.0.queue(sql, params)
    }

    pub fn read_ahead(self, rehearsal: impl FnMut()) -> Result<()> {
        self.0.read_ahead(rehearsal)
    }

    pub fn read_together<T>(self, reads: impl Fn() -> Result<T>) -> Result<T> {
        self.0.read_together(reads)
    }

    pub fn all<T>(
        self,
        sql: &'static str,
        params: &[&dyn ToSql],
        read: impl FnMut(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.0.all(sql, params, read)
    }

    pub fn optional<T>(
        self,
        sql: &'static str,
        params: &[&dyn ToSql],
        read: impl FnMut(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.0.optional(sql, params, read)
    }

    pub fn value<T: FromSql>(self, sql: &'static str, params: &[&dyn ToSql]) -> Result<T> {
        self.0.value(sql, params)
    }

    pub fn each(
        self,
        sql: &'static str,
        params: &[&dyn ToSql],
        visit: impl FnMut(&mut Row) -> Result<()>,
    ) -> Result<()> {
        self.0.each(sql, params, visit)
    }

    pub fn scrub_after_commit(self) {
        self.0.scrub_after_commit();
    }

    pub fn renew_snapshot(self) -> Result<()> {
        self.0.renew_snapshot()
    }
}

impl Db {
    pub fn space(&self, user: UserId) -> Space<'_> {
        Space { db: self, user }
    }
}
