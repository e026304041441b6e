//! The two places where the database can be, and all that differs between them.

use std::{cell::RefCell, collections::HashMap, path::Path, time::Duration};

use futures::executor::block_on;

use crate::{
    Result, Row, Server, Value,
    flag::Flag,
    private_file,
    server::{Client, Stream},
    sql::Visit,
};

/// Another process (`echod rotate-key`) may hold the write lock for a moment.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) enum Database {
    File(Box<libsql::Database>),
    Server(Client),
}

impl Database {
    pub fn in_file(path: &Path) -> Result<Self> {
        // Create the file private first: SQLite gives its log the same permissions.
        if !path.exists() {
            private_file::write(path, b"")?;
        }
        Ok(Self::File(Box::new(block_on(libsql::Builder::new_local(path).build())?)))
    }

    pub fn on_server(server: &Server) -> Result<Self> {
        Client::new(server).map(Self::Server)
    }

    pub fn connect(&self) -> Result<Connection> {
        match self {
            Self::File(database) => {
                let connection = database.connect()?;
                connection.busy_timeout(BUSY_TIMEOUT)?;
                Ok(Connection::File(Embedded { statements: RefCell::default(), connection }))
            }
            Self::Server(client) => Ok(Connection::Server(Box::new(Stream::new(client.clone())))),
        }
    }
}

pub(crate) enum Connection {
    File(Embedded),
    Server(Box<Stream>),
}

impl Connection {
    /// Hands rows over as they come, and returns how many the statement changed. `visit` must not
    /// use this connection.
    pub fn scan(&self, sql: &str, params: Vec<Value>, visit: Visit<'_>) -> Result<u64> {
        match self {
            Self::File(embedded) => embedded.scan(sql, params, visit),
            Self::Server(stream) => stream.scan(sql, params, visit),
        }
    }

    /// As [`scan`](Self::scan), but `visit` may run statements of its own.
    pub fn each(&self, sql: &str, params: Vec<Value>, visit: Visit<'_>) -> Result<()> {
        let Self::Server(stream) = self else { return self.scan(sql, params, visit).map(drop) };
        let mut rows = Vec::new();
        stream.scan(sql, params, &mut |row| {
            rows.push(row);
            Ok(())
        })?;
        rows.into_iter().try_for_each(visit)
    }

    pub fn execute(&self, sql: &str) -> Result<()> {
        self.scan(sql, Vec::new(), &mut |_| Ok(())).map(drop)
    }

    pub fn queue(&self, sql: &str, params: Vec<Value>, if_changed: Option<&Flag>) -> Result<()> {
        match self {
            Self::File(embedded) => {
                let changed = embedded.scan(sql, params, &mut |_| Ok(()))?;
                if_changed.filter(|_| changed > 0).into_iter().for_each(Flag::raise);
                Ok(())
            }
            Self::Server(stream) => stream.queue(sql, params, if_changed),
        }
    }

    /// Runs what is queued. Fails if any statement queued since the last flush did.
    pub fn flush(&self) -> Result<()> {
        if let Self::Server(stream) = self { stream.flush() } else { Ok(()) }
    }

    pub fn read_ahead(&self, rehearsal: &mut dyn FnMut()) -> Result<()> {
        if let Self::Server(stream) = self { stream.read_ahead(rehearsal) } else { Ok(()) }
    }

    pub fn is_rehearsing(&self) -> bool {
        matches!(self, Self::Server(stream) if stream.is_rehearsing())
    }

    /// Several statements, inside a transaction.
    pub fn script(&self, sql: &str) -> Result<()> {
        match self {
            Self::File(embedded) => Ok(block_on(embedded.connection.execute_batch(sql)).map(drop)?),
            Self::Server(stream) => stream.script(sql),
        }
    }

    pub fn begin(&self, sql: &'static str) -> Result<()> {
        match self {
            Self::File(_) => self.execute(sql)?,
            Self::Server(stream) => stream.begin(sql),
        }
        Ok(())
    }

    /// Ends a transaction that has only read.
    pub fn end_read(&self) -> Result<()> {
        match self {
            Self::File(_) => self.roll_back()?,
            Self::Server(stream) => stream.end_read(),
        }
        Ok(())
    }

    pub fn commit(&self) -> Result<()> {
        match self {
            Self::File(_) => self.execute("COMMIT"),
            Self::Server(stream) => stream.commit(),
        }
    }

    pub fn roll_back(&self) -> Result<()> {
        match self {
            Self::File(embedded) if embedded.connection.is_autocommit() => {}
            Self::File(_) => self.execute("ROLLBACK")?,
            Self::Server(stream) => stream.roll_back(),
        }
        Ok(())
    }

    /// A server refuses these pragmas, and decides such matters by itself.
    pub fn prepare_to_write(&self) -> Result<()> {
        if let Self::File(_) = self {
            self.execute("PRAGMA journal_mode = WAL")?;
            self.execute("PRAGMA synchronous = FULL")?;
            self.execute("PRAGMA secure_delete = ON")?;
            // Savepoints keep their undo log in memory, and so nothing of a chat lands in /tmp.
            self.execute("PRAGMA temp_store = MEMORY")?;
        }
        Ok(())
    }

    pub fn prepare_to_read(&self) -> Result<()> {
        if let Self::File(_) = self { self.execute("PRAGMA query_only = ON") } else { Ok(()) }
    }

    /// Empties the write-ahead log. Returns false if a read still needs it when the wait is over.
    pub fn empty_log(&self, max_wait: Duration) -> Result<bool> {
        let Self::File(embedded) = self else { return Ok(true) };
        let mut is_busy = false;
        embedded.connection.busy_timeout(max_wait)?;
        let emptied = self.scan("PRAGMA wal_checkpoint(TRUNCATE)", Vec::new(), &mut |mut row| {
            is_busy = row.take()?;
            Ok(())
        });
        embedded.connection.busy_timeout(BUSY_TIMEOUT)?;
        emptied.map(|_| !is_busy)
    }
}

pub(crate) struct Embedded {
    // Declared first, so that they are finalised before the connection closes.
    statements: RefCell<HashMap<String, libsql::Statement>>,
    connection: libsql::Connection,
}

impl Embedded {
    fn scan(&self, sql: &str, params: Vec<Value>, visit: Visit<'_>) -> Result<u64> {
        let cached = self.statements.borrow_mut().remove_entry(sql);
        let (key, statement) = match cached {
            Some(cached) => cached,
            None => (sql.to_owned(), block_on(self.connection.prepare(sql))?),
        };
        let visited = block_on(statement.query(params)).map_err(Into::into).and_then(|mut rows| {
            while let Some(row) = block_on(rows.next())? {
                visit(Row::new(row))?;
            }
            Ok(())
        });
        statement.reset();
        self.statements.borrow_mut().insert(key, statement);
        visited.map(|()| self.connection.changes())
    }
}
