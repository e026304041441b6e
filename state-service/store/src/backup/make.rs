//! Makes a backup beside a running service, without holding up its writes.
//!
//! A file is on disk before its row is, and leaves after it. So the files are copied once, then a
//! snapshot of the database is taken and the copy is brought up to date with it. What has been
//! deleted since the snapshot is kept from the first copy, and if that lacks it, a newer snapshot
//! is taken.

use std::{
    collections::HashSet,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use echo_shared::{VERSION, hash::Digest};

use super::{BackupError, Manifest, tables, tree::Tree};
use crate::{
    ChatId, Db, FileId, Result, Row, StoreError, StoreOptions, UserId,
    blobs::{Blob, Blobs, copy_and_hash},
    connection::Database,
    folders::{CHATS, SPACES},
    migrations, private_file,
    store::DATABASE_FILE,
};

const MOST_SNAPSHOTS: usize = 10;
/// Over a folder that is being written, until one finds nothing new.
const MOST_PASSES: usize = 5;

#[derive(Debug, Default)]
pub struct Made {
    pub database_bytes: u64,
    pub files: usize,
    /// Files that could not be read, each with the cause.
    pub left_out: Vec<String>,
    /// Files whose bytes are no longer those that were stored. They are copied as they are.
    pub damaged: Vec<String>,
    /// Folders that never stood still, and whose files may be of different moments.
    pub unsettled: Vec<PathBuf>,
}

impl Made {
    pub fn is_whole(&self) -> bool {
        self.left_out.is_empty() && self.damaged.is_empty()
    }
}

/// Blocks. The store may be of an older format. `target` appears once it is whole; until then the
/// backup is a folder beside it whose name starts with a dot and `target`'s.
pub fn make(options: &StoreOptions, target: &Path) -> Result<Made, BackupError> {
    let database = options.database()?;
    let (snapshot, live) = (options.connect(&database)?, options.connect(&database)?);
    let format = migrations::known_format(&live)?;
    if format == 0 {
        return Err(StoreError::Missing(options.folder.clone()).into());
    }
    let (Some(parent), Some(name), false) = (target.parent(), target.file_name(), target.exists())
    else {
        return Err(BackupError::Exists(target.to_owned()));
    };
    private_file::create_folder(parent)?;
    let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    let prefix = format!(".{}", name.display());
    let draft = tempfile::Builder::new().prefix(&prefix).permissions(private).tempdir_in(parent);
    let draft = draft.map_err(StoreError::at(parent))?;

    let tree = Tree::new(&options.folder, draft.path());
    let mut files = Gatherer { tree, live: &live, paths: HashSet::new() };
    files.gather(&live.transaction("BEGIN", || belongings(&live))?)?;
    let copy_path = draft.path().join(DATABASE_FILE);
    let mut attempt = || {
        snapshot.transaction("BEGIN", || {
            let Some(made) = files.gather(&belongings(&snapshot)?)? else { return Ok(None) };
            let copy = options.connect(&Database::in_file(&copy_path)?)?;
            tables::copy(&snapshot, &copy, || Ok(Some(made)))
        })
    };
    let made = (0..MOST_SNAPSHOTS).find_map(|_| attempt().transpose());
    let made = made.ok_or(BackupError::Overtaken)??;

    let copy = hash_file(&copy_path).map_err(StoreError::at(&copy_path))?;
    let mut digests = files.tree.digests();
    let made = Made { database_bytes: copy.size, files: digests.len(), ..made };
    digests.insert(DATABASE_FILE.to_owned(), copy.digest);
    Manifest { echod: VERSION.to_owned(), format, created: live.now(), files: digests }
        .write(draft.path())?;
    std::fs::rename(draft.path(), target).map_err(StoreError::at(target))?;
    let _ = draft.keep();
    File::open(parent).and_then(|parent| parent.sync_all()).map_err(StoreError::at(parent))?;
    Ok(made)
}

fn hash_file(path: &Path) -> io::Result<Blob> {
    copy_and_hash(&mut File::open(path)?, &mut io::sink())
}

/// A file or a folder that goes with a row.
struct Belonging {
    path: PathBuf,
    row: Holder,
    /// The row is of no use without it.
    is_needed: bool,
    /// Of a blob.
    digest: Option<Digest>,
}

impl Belonging {
    fn folder(path: PathBuf, row: Holder) -> Self {
        Self { path, row, is_needed: false, digest: None }
    }
}

#[derive(Clone, Copy)]
enum Holder {
    File(FileId),
    Chat(ChatId),
    User(UserId),
}

impl Holder {
    fn exists(self, db: &Db) -> Result<bool> {
        match self {
            Self::File(id) => db.value("SELECT count(*) FROM files WHERE id = ?", &[&id]),
            Self::Chat(id) => db.value("SELECT count(*) FROM chats WHERE id = ?", &[&id]),
            Self::User(id) => db.value("SELECT count(*) FROM users WHERE id = ?", &[&id]),
        }
    }
}

/// The newest files come first, since they are those that no earlier copy has.
fn belongings(db: &Db) -> Result<Vec<Belonging>> {
    let mut all = Vec::new();
    let sql = "SELECT id, user, digest, coalesce(text_bytes, 0) > 0
               FROM files LEFT JOIN readings ON file = id ORDER BY id DESC";
    db.each(sql, &[], |columns| {
        let row = Holder::File(columns.take()?);
        let (blobs, digest): (_, Digest) =
            (Blobs::new(Path::new(""), columns.take()?), columns.take()?);
        all.push(Belonging {
            path: blobs.path(digest),
            row,
            is_needed: true,
            digest: Some(digest),
        });
        let path = blobs.derived_folder(digest);
        all.push(Belonging { path, row, is_needed: columns.take()?, digest: None });
        Ok(())
    })?;
    let space = |user: UserId| Path::new(SPACES).join(user.to_string());
    for user in db.all("SELECT id FROM users", &[], Row::take)? {
        all.push(Belonging::folder(space(user), Holder::User(user)));
    }
    db.each("SELECT id, user FROM chats", &[], |columns| {
        let chat: ChatId = columns.take()?;
        let path = space(columns.take()?).join(CHATS).join(chat.to_string());
        all.push(Belonging::folder(path, Holder::Chat(chat)));
        Ok(())
    })?;
    Ok(all)
}

struct Gatherer<'a> {
    tree: Tree,
    live: &'a Db,
    /// Of the belongings that the copy has.
    paths: HashSet<PathBuf>,
}

impl Gatherer<'_> {
    /// Makes the copy hold these and nothing else. `None` if one that is needed is gone for good.
    fn gather(&mut self, belongings: &[Belonging]) -> Result<Option<Made>> {
        let (mut made, mut is_whole, mut paths) = (Made::default(), true, HashSet::new());
        for belonging in belongings {
            is_whole &= self.copy(belonging, &mut made)?;
            if self.tree.has(&belonging.path) {
                paths.insert(belonging.path.clone());
            }
        }
        self.paths.difference(&paths).try_for_each(|path| self.tree.remove(path))?;
        self.paths = paths;
        Ok(is_whole.then_some(made))
    }

    fn copy(&mut self, belonging: &Belonging, made: &mut Made) -> Result<bool> {
        let Belonging { path, row, is_needed, digest } = belonging;
        let chats = matches!(row, Holder::User(_)).then(|| path.join(CHATS));
        let mut pass = self.tree.update(path, chats.as_deref())?;
        for _ in 1..MOST_PASSES {
            if pass.has_copied {
                pass = self.tree.update(path, chats.as_deref())?;
            }
        }
        let is_lacking = *is_needed && !self.tree.has_a_file(path);
        if (is_lacking || !pass.gone.is_empty()) && !row.exists(self.live)? {
            return Ok(!is_lacking);
        }
        // A needed file that the disk has just lost is better kept.
        if !is_needed {
            pass.gone.iter().try_for_each(|gone| self.tree.remove(gone))?;
        }
        if is_lacking && pass.unreadable.is_empty() {
            pass.unreadable.push((path.clone(), io::ErrorKind::NotFound.into()));
        }
        let named = |(path, cause): &(PathBuf, io::Error)| format!("{}: {cause}", path.display());
        made.left_out.extend(pass.unreadable.iter().map(named));
        if let (Holder::File(file), Some(digest)) = (row, digest)
            && !is_lacking
            && !self.tree.holds(path, *digest)
        {
            made.damaged.push(format!("{file} ({})", path.display()));
        }
        made.unsettled.extend(pass.has_copied.then(|| path.clone()));
        Ok(true)
    }
}
