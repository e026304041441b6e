//! Brings a backup back, into an empty data folder.

use std::{
    collections::BTreeSet,
    fs,
    path::{Component, Path, PathBuf},
};

use super::{BackupError, Manifest, tables, tree::Tree};
use crate::{
    Db, Result, Row, StoreError, StoreOptions,
    connection::Database,
    heads::mark::MARK_FILE,
    migrations,
    reserve::RESERVE_FILE,
    server::binding,
    store::{DATABASE_FILE, LOCK_FILE, claim},
};

/// The start of the name of the folder in which the backup is unpacked and checked.
const STAGING: &str = ".restoring";

/// Blocks. The folder may already hold the master key, and whatever leads to one of `may_stay`.
/// Nothing takes its place before all has been checked.
pub fn restore(
    backup: &Path,
    options: &StoreOptions,
    may_stay: &[PathBuf],
) -> Result<Manifest, BackupError> {
    let (folder, manifest) = (&options.folder, Manifest::read(backup)?);
    let _lock = claim(folder)?;
    let own = [folder.join(LOCK_FILE), folder.join("lost+found"), options.master_key_file.clone()];
    let of_last_store = [MARK_FILE, RESERVE_FILE].map(|name| folder.join(name));
    make_sure_is_empty(folder, &[may_stay, &own, &of_last_store, &[backup.to_owned()]].concat())?;
    let server = options.server.as_ref().map(Database::on_server).transpose()?;
    let server = server.map(|database| options.connect(&database)).transpose()?;
    if server.as_ref().map(tables::is_empty).transpose()? == Some(false) {
        return Err(BackupError::ServerNotEmpty);
    }

    let staging = tempfile::Builder::new().prefix(STAGING).tempdir_in(folder);
    let staging = staging.map_err(StoreError::at(folder))?;
    let mut tree = Tree::new(backup, staging.path());
    let folders = top_folders(&manifest);
    for name in folders.iter().chain([&Path::new(DATABASE_FILE)]) {
        tree.update(name, None)?;
    }
    if let Some(fault) = manifest.first_fault(&tree.digests()) {
        return Err(BackupError::Damaged { backup: backup.to_owned(), fault });
    }

    let db = options.connect(&Database::in_file(&staging.path().join(DATABASE_FILE))?)?;
    migrations::migrate(&db)?;
    db.transaction("BEGIN IMMEDIATE", || leave_vector_server(&db))?;
    let upload = |server: Db| tables::copy(&db, &server, || binding::bind_database(&server));
    let id = server.map(upload).transpose()?;
    drop(db);

    for path in of_last_store.iter().filter(|path| path.exists()) {
        fs::remove_file(path).map_err(StoreError::at(path))?;
    }
    let put_in_place = |name: &Path| {
        fs::rename(staging.path().join(name), folder.join(name)).map_err(StoreError::at(folder))
    };
    folders.into_iter().try_for_each(put_in_place)?;
    match id {
        Some(id) => binding::bind_folder(folder, &id)?,
        None => put_in_place(Path::new(DATABASE_FILE))?,
    }
    fs::File::open(folder).and_then(|folder| folder.sync_all()).map_err(StoreError::at(folder))?;
    Ok(manifest)
}

/// It clears what a restore that was cut short has left.
fn make_sure_is_empty(folder: &Path, may_stay: &[PathBuf]) -> Result<(), BackupError> {
    let may_stay: Vec<_> = may_stay.iter().filter_map(|path| path.canonicalize().ok()).collect();
    for entry in fs::read_dir(folder).map_err(StoreError::at(folder))? {
        let entry = entry.map_err(StoreError::at(folder))?;
        let path = entry.path();
        let real = path.canonicalize().map_err(StoreError::at(&path))?;
        if entry.file_name().to_string_lossy().starts_with(STAGING) {
            fs::remove_dir_all(&path).map_err(StoreError::at(&path))?;
        } else if !may_stay.iter().any(|kept| kept.starts_with(&real)) {
            return Err(BackupError::FolderNotEmpty(path));
        }
    }
    Ok(())
}

fn top_folders(manifest: &Manifest) -> BTreeSet<&Path> {
    let starts = manifest.files.keys().filter_map(|path| Some(path.split_once('/')?.0));
    let is_a_name = |start: &&Path| matches!(start.components().next(), Some(Component::Normal(_)));
    starts.map(Path::new).filter(is_a_name).collect()
}

/// A vector server holds what was added and lacks what was deleted since the backup. The next
/// start fills new collections from the store's own vectors.
fn leave_vector_server(db: &Db) -> Result<()> {
    db.execute("DELETE FROM mirrors", &[])?;
    db.execute("DELETE FROM dropped_vectors", &[])?;
    for model in db.all::<i64>("SELECT id FROM embedding_models", &[], Row::take)? {
        let sql = "UPDATE embedding_models SET collection = ? WHERE id = ?";
        db.execute(sql, &[&db.world.random_id("echo"), &model])?;
    }
    Ok(())
}
