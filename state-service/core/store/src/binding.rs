//! Ties a database on a server to one data folder, which has its files and its master key, and to
//! the one process that serves it.

use std::path::Path;

use crate::{
    Db, Result, Row, StoreError, flag::Flag, layout::DATABASE_FILE, migrations, private_file,
};

/// In the data folder. It holds the same id as the table.
const ID_FILE: &str = "server.id";
/// It belongs to the server and not to the store, and so is in no migration and no backup.
pub const TABLE: &str = "server_binding";

pub fn exists(folder: &Path) -> bool {
    folder.join(ID_FILE).exists()
}

/// A setting that was added or lost must not start an empty store beside the real one.
pub fn check_folder(folder: &Path, has_server: bool) -> Result<()> {
    let (belongs, advice) = match has_server {
        true if folder.join(DATABASE_FILE).exists() => ("in a file of its own", "Unset"),
        false if exists(folder) => ("on a libsql server", "Set"),
        _ => return Ok(()),
    };
    Err(StoreError::Mismatch(format!(
        "the database of {} is {belongs}. {advice} ECHO_LIBSQL_URL, or move the store with \
         `echod backup` and `echod restore`",
        folder.display()
    )))
}

/// Binds a new database to a new folder, and otherwise checks that they belong together.
pub fn check_or_make(db: &Db, folder: &Path) -> Result<()> {
    let path = folder.join(ID_FILE);
    let own = exists(folder).then(|| std::fs::read_to_string(&path)).transpose();
    let own = own.map_err(StoreError::at(&path))?;
    let shown = folder.display();
    if !db.value::<bool>("PRAGMA foreign_keys", &[])? {
        return Err(StoreError::Server("it does not enforce foreign keys".into()));
    }
    match (own.as_deref().map(str::trim), id_on_server(db)?) {
        (Some(own), Some(id)) if own == id => Ok(()),
        (None, _) if migrations::known_format(db)? == 0 => {
            let id = db.transaction("BEGIN IMMEDIATE", || bind_database(db))?;
            bind_folder(folder, &id)
        }
        (_, Some(id)) => Err(StoreError::Mismatch(format!(
            "the database at ECHO_LIBSQL_URL belongs to another data folder than {shown}, and one \
             echod serves one store. If that folder is lost, restore a backup, or go on without \
             its files by writing `{id}` in {}",
            path.display()
        ))),
        (_, None) => Err(StoreError::Mismatch(format!(
            "the database at ECHO_LIBSQL_URL does not hold the store of {shown}. Check the \
             address, or restore a backup into an empty folder"
        ))),
    }
}

fn id_on_server(db: &Db) -> Result<Option<String>> {
    if !db.value::<bool>("SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = ?)", &[&TABLE])? {
        return Ok(None);
    }
    db.optional("SELECT id FROM server_binding", &[], Row::take)
}

/// Returns the id for [`bind_folder`].
pub fn bind_database(db: &Db) -> Result<String> {
    let id = db.world.random_id("store");
    db.execute("DROP TABLE IF EXISTS server_binding", &[])?;
    db.execute("CREATE TABLE server_binding (id TEXT NOT NULL, tenure INTEGER NOT NULL)", &[])?;
    db.execute("INSERT INTO server_binding VALUES (?, 0)", &[&id])?;
    Ok(id)
}

pub fn bind_folder(folder: &Path, id: &str) -> Result<()> {
    private_file::write(&folder.join(ID_FILE), format!("{id}\n").as_bytes())
}

/// A fencing token: the right to write as the service. A folder's lock does not cover a copy of
/// that folder on another machine, so each start takes a new token, which invalidates the previous
/// one.
pub struct FencingToken(i64);

impl FencingToken {
    pub fn take(db: &Db) -> Result<Self> {
        let sql = "UPDATE server_binding SET tenure = tenure + 1 RETURNING tenure";
        db.transaction("BEGIN IMMEDIATE", || db.value(sql, &[])).map(Self)
    }

    /// Runs the work of a transaction, which must send at least one statement, and fails it if a
    /// newer token has been taken.
    pub fn guard(&self, db: &Db, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let is_superseded = Flag::default();
        // An update, so that the check can travel with the work's first statement.
        let sql = "UPDATE server_binding SET tenure = tenure WHERE tenure <> ?";
        db.queue_raising(&is_superseded, sql, &[&self.0])?;
        work()?;
        if is_superseded.take() { Err(StoreError::Superseded) } else { Ok(()) }
    }
}
