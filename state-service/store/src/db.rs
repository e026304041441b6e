//! One connection, used from a thread that may block.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    sync::Arc,
    time::Duration,
};

use echo_shared::world::SharedWorld;
use futures::executor::block_on;
use jiff::Timestamp;

use crate::{FromSql, Result, Row, Space, StoreError, ToSql, UserId, Value, keyring::Keyring};

/// Another process (`echod rotate-key`) may hold the write lock for a moment.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// SQL is `&'static str`, so that no user's text can become part of a query.
pub struct Db {
    // Declared first, so that they are finalised before the connection closes.
    statements: RefCell<HashMap<&'static str, libsql::Statement>>,
    pub(crate) connection: libsql::Connection,
    pub(crate) world: SharedWorld,
    pub(crate) keyring: Arc<Keyring>,
    pub(crate) has_new_jobs: Cell<bool>,
    pub(crate) has_erased: Cell<bool>,
}

impl Db {
    pub(crate) fn connect(
        database: &libsql::Database,
        world: SharedWorld,
        keyring: Arc<Keyring>,
    ) -> Result<Self> {
        let connection = database.connect()?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(Self {
            statements: RefCell::default(),
            connection,
            world,
            keyring,
            has_new_jobs: Cell::new(false),
            has_erased: Cell::new(false),
        })
    }

    pub fn now(&self) -> Timestamp {
        self.world.now()
    }

    pub fn space(&self, user: UserId) -> Space<'_> {
        Space { db: self, user }
    }

    /// Runs a statement, and returns how many rows it changed.
    pub fn execute(&self, sql: &'static str, params: &[&dyn ToSql]) -> Result<u64> {
        self.each(sql, params, |_| Ok(()))?;
        Ok(self.connection.changes())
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
        let value = self.optional(sql, params, Row::take)?;
        value.ok_or_else(|| StoreError::Damaged(format!("no row for `{sql}`")))
    }

    /// Visits rows one at a time, without holding them all.
    pub fn each(
        &self,
        sql: &'static str,
        params: &[&dyn ToSql],
        mut visit: impl FnMut(&mut Row) -> Result<()>,
    ) -> Result<()> {
        let cached = self.statements.borrow_mut().remove(sql);
        let statement = match cached {
            Some(statement) => statement,
            None => block_on(self.connection.prepare(sql))?,
        };
        let params: Vec<Value> = params.iter().map(|param| param.to_sql()).collect();
        let visited = block_on(statement.query(params)).map_err(Into::into).and_then(|mut rows| {
            while let Some(row) = block_on(rows.next())? {
                visit(&mut Row::new(row))?;
            }
            Ok(())
        });
        statement.reset();
        self.statements.borrow_mut().insert(sql, statement);
        visited
    }

    /// Has the write-ahead log emptied after the commit, so that erased bytes leave the disk.
    pub fn scrub_after_commit(&self) {
        self.has_erased.set(true);
    }

    /// Runs `work` between `begin` and a commit, and undoes it if it fails.
    pub(crate) fn transaction<T>(
        &self,
        begin: &'static str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.execute(begin, &[])?;
        let done = work().and_then(|value| self.execute("COMMIT", &[]).map(|_| value));
        if done.is_err() && !self.connection.is_autocommit() {
            self.execute("ROLLBACK", &[])?;
        }
        done
    }
}
