//! One connection, used from a thread that may block.

use std::{
    cell::{Cell, RefCell},
    path::{Path, PathBuf},
    sync::Arc,
};

use echo_shared::world::SharedWorld;
use jiff::Timestamp;

use crate::{
    FromSql, Result, Row, StoreError, ToSql, Value,
    changes::Changes,
    connection::{Connection, Database},
    flag::Flag,
    keyring::Keyring,
    mark::{self, Mark},
};

/// SQL is `&'static str`, so that no user's text can become part of a query.
pub struct Db {
    pub(crate) connection: Connection,
    pub(crate) world: SharedWorld,
    pub(crate) keyring: Arc<Keyring>,
    /// The data folder.
    pub(crate) folder: PathBuf,
    pub(crate) changes: RefCell<Changes>,
    /// What the mark becomes once the transaction is committed.
    pub(crate) next_mark: RefCell<Option<Mark>>,
    pub(crate) has_new_jobs: Flag,
    pub(crate) has_erased: Cell<bool>,
}

fn values(params: &[&dyn ToSql]) -> Vec<Value> {
    params.iter().map(|param| param.to_sql()).collect()
}

impl Db {
    pub(crate) fn connect(
        database: &Database,
        world: SharedWorld,
        keyring: Arc<Keyring>,
        folder: &Path,
    ) -> Result<Self> {
        Ok(Self {
            connection: database.connect()?,
            world,
            keyring,
            folder: folder.to_owned(),
            changes: RefCell::default(),
            next_mark: RefCell::default(),
            has_new_jobs: Flag::default(),
            has_erased: Cell::new(false),
        })
    }

    pub fn now(&self) -> Timestamp {
        self.world.now()
    }

    pub fn world(&self) -> &SharedWorld {
        &self.world
    }

    /// Runs a statement, and returns how many rows it changed.
    pub fn execute(&self, sql: &'static str, params: &[&dyn ToSql]) -> Result<u64> {
        self.connection.scan(sql, values(params), &mut |_| Ok(()))
    }

    /// Runs a statement of a write, when the number of changed rows is of no use. To a server it
    /// travels with the next statement, which then reports its failure.
    pub fn queue(&self, sql: &'static str, params: &[&dyn ToSql]) -> Result<()> {
        self.connection.queue(sql, values(params), None)
    }

    /// As [`queue`](Self::queue), and raises `flag` if the statement changes a row.
    pub(crate) fn queue_raising(
        &self,
        flag: &Flag,
        sql: &'static str,
        params: &[&dyn ToSql],
    ) -> Result<()> {
        self.connection.queue(sql, values(params), Some(flag))
    }

    /// Saves round trips to a server, and does nothing for a file. `rehearsal` runs against a
    /// database that seems empty, and the queries that it makes are then sent together. Their rows
    /// answer the same queries until the next change, so a wrong guess costs only time.
    pub fn read_ahead(&self, mut rehearsal: impl FnMut()) -> Result<()> {
        self.connection.read_ahead(&mut rehearsal)
    }

    /// Runs `reads`, whose queries do not depend on each other's rows, in one round trip. It may be
    /// called twice, as for [`read_ahead`](Self::read_ahead).
    pub fn read_together<T>(&self, reads: impl Fn() -> Result<T>) -> Result<T> {
        self.read_ahead(|| _ = reads())?;
        reads()
    }

    pub fn all<T>(
        &self,
        sql: &'static str,
        params: &[&dyn ToSql],
        mut read: impl FnMut(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut values = Vec::new();
        self.each(sql, params, |row| read(row).map(|value| values.push(value)))?;
        Ok(values)
    }

    /// For a query that yields one row at most.
    pub fn optional<T>(
        &self,
        sql: &'static str,
        params: &[&dyn ToSql],
        read: impl FnMut(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.pop())
    }

    /// For a query that always yields one value.
    pub fn value<T: FromSql>(&self, sql: &'static str, params: &[&dyn ToSql]) -> Result<T> {
        let mut value = self.optional(sql, params, Row::take)?;
        // So that a rehearsal goes on to the next query.
        if value.is_none() && self.connection.is_rehearsing() {
            value = T::from_sql(Value::Integer(0));
        }
        value.ok_or_else(|| StoreError::Damaged(format!("no row for `{sql}`")))
    }

    /// Visits rows one at a time, without holding them all, unless they come from a server.
    pub fn each(
        &self,
        sql: &'static str,
        params: &[&dyn ToSql],
        mut visit: impl FnMut(&mut Row) -> Result<()>,
    ) -> Result<()> {
        self.connection.each(sql, values(params), &mut |mut row| visit(&mut row))
    }

    /// Has the write-ahead log emptied after the commit, so that erased bytes leave the disk.
    pub fn scrub_after_commit(&self) {
        self.has_erased.set(true);
    }

    /// Lets the rest of a read see what has been written since it began.
    pub fn renew_snapshot(&self) -> Result<()> {
        self.connection.end_read()?;
        self.connection.begin("BEGIN")
    }

    /// Runs reads on one snapshot.
    pub(crate) fn in_snapshot<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.connection.begin("BEGIN")?;
        let outcome = work();
        self.connection.end_read()?;
        outcome
    }

    /// Runs `work` between `begin` and a commit, and undoes it if it fails.
    pub(crate) fn transaction<T>(
        &self,
        begin: &'static str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // A transaction that panicked may have left one.
        self.next_mark.take();
        self.connection.begin(begin)?;
        let done = work().and_then(|value| self.connection.commit().map(|()| value));
        let next_mark = self.next_mark.take();
        if done.is_err() {
            self.connection.roll_back()?;
        } else if let Some(mark) = next_mark
            && let Err(error) = mark::write(&self.folder, &mark)
        {
            tracing::warn!(%error, "the mark of the history lags behind the database");
        }
        done
    }
}
