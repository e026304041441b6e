//! Opens the data folder, and runs reads and writes off the async runtime.

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
};

use echo_shared::world::SharedWorld;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore, watch};

use crate::{
    CommitObserver, Db, FORMAT, MessageId, Result, Server, Space, StoreError, UserId,
    binding::{self, FencingToken},
    blobs::{self, Blobs},
    connection::Database,
    keyring::Keyring,
    layout::{DATABASE_FILE, LOCK_FILE},
    loss, migrations, off_runtime, private_file,
    reserve::Reserve,
    work::{AnyValue, Operation, Work},
    write::Write,
    write_queue::{Priority, WriteQueue, WriteSender},
    writer::Writer,
};

const READERS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// The one process that serves the folder: it creates, upgrades and recovers the store.
    Serve,
    /// A command that works beside a running service.
    Beside,
}

pub struct StoreOptions {
    pub folder: PathBuf,
    pub master_key_file: PathBuf,
    pub access: Access,
    pub world: SharedWorld,
    pub observer: Option<CommitObserver>,
    /// Without one, the database is a file in the folder.
    pub server: Option<Server>,
}

impl StoreOptions {
    /// The database that belongs to the folder. Only the serving process may create a new one.
    pub(crate) fn database(&self) -> Result<Database> {
        let path = self.folder.join(DATABASE_FILE);
        binding::check_folder(&self.folder, self.server.is_some())?;
        if self.server.is_none() {
            loss::check_file(&self.folder)?;
        }
        if self.access == Access::Beside && !path.exists() && !binding::exists(&self.folder) {
            return Err(StoreError::Missing(self.folder.clone()));
        }
        let database = match &self.server {
            Some(server) => Database::on_server(server)?,
            None => Database::in_file(&path)?,
        };
        let db = self.connect(&database)?;
        // A folder that is bound to a server has its own check, below.
        if migrations::known_format(&db)? == 0 && !binding::exists(&self.folder) {
            loss::check_folder(&self.folder, "the database has no tables")?;
        }
        if self.server.is_some() {
            binding::check_or_make(&db, &self.folder)?;
        }
        Ok(database)
    }

    pub(crate) fn connect(&self, database: &Database) -> Result<Db> {
        let keyring = Keyring::new(self.master_key_file.clone());
        Db::connect(database, self.world.clone(), Arc::new(keyring), &self.folder)
    }
}

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    folder: PathBuf,
    database: Database,
    world: SharedWorld,
    keyring: Arc<Keyring>,
    writes: WriteSender,
    /// Connections are opened on demand. The most recently used is reused first, since its cache is
    /// warm.
    idle_readers: Mutex<Vec<Db>>,
    reader_slots: Arc<Semaphore>,
    last_message_id: AtomicI64,
    jobs_changed: Arc<Notify>,
    writable: watch::Receiver<bool>,
    /// Only the service holds one, and only for a database that is on its disk.
    reserve: Option<Arc<Reserve>>,
    _lock: Option<File>,
}

impl Store {
    /// Blocks: call it before the runtime has other work.
    pub fn open(options: StoreOptions) -> Result<Self> {
        let is_serving = options.access == Access::Serve;
        let lock = is_serving.then(|| claim(&options.folder)).transpose()?;
        let is_in_file = options.server.is_none();
        let reserve = (is_serving && is_in_file).then(|| Reserve::released(&options.folder));
        let database = options.database()?;
        let db = options.connect(&database)?;
        let StoreOptions { folder, access, world, observer, server, .. } = options;
        let format = migrations::known_format(&db)?;
        db.connection.prepare_to_write()?;
        let fencing_token =
            (is_serving && server.is_some()).then(|| FencingToken::take(&db)).transpose()?;
        match access {
            Access::Serve => recover(&db, &folder)?,
            Access::Beside if format < FORMAT => return Err(StoreError::OlderFormat(format)),
            Access::Beside => {}
        }
        reserve.iter().for_each(|reserve| reserve.grow());
        let last_message_id = db.value(
            "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'messages'",
            &[],
        )?;

        let (writes, queue) = WriteQueue::new();
        let jobs_changed = Arc::new(Notify::new());
        let keyring = db.keyring.clone();
        let (is_writable, writable) = watch::channel(true);
        let writer =
            Writer { db, jobs_changed: jobs_changed.clone(), is_writable, observer, fencing_token };
        let thread = std::thread::Builder::new().name("store-writer".into());
        thread.spawn(|| writer.run(queue)).map_err(StoreError::at(&folder))?;
        Ok(Self(Arc::new(Shared {
            folder,
            database,
            world,
            keyring,
            writes,
            idle_readers: Mutex::default(),
            reader_slots: Arc::new(Semaphore::new(READERS)),
            last_message_id: AtomicI64::new(last_message_id),
            jobs_changed,
            writable,
            reserve,
            _lock: lock,
        })))
    }

    /// Runs `work` on one snapshot of the store.
    pub fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Db) -> Result<T> + Send + 'static,
    ) -> Operation<'_, T> {
        Operation::new(work, |work| self.run_in_snapshot(work))
    }

    /// As [`read`](Self::read), for a single query. It needs no transaction around it.
    pub fn read_one<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Db) -> Result<T> + Send + 'static,
    ) -> Operation<'_, T> {
        Operation::new(work, |work| self.run_read(work))
    }

    /// Runs `work` whole or not at all, and returns once it is on disk.
    pub fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Db) -> Result<T> + Send + 'static,
    ) -> Operation<'_, T> {
        Operation::new(work, |work| self.run_write(Priority::Foreground, work))
    }

    fn run_in_snapshot(&self, work: Work) -> BoxFuture<'_, Result<AnyValue>> {
        self.run_read(Box::new(move |db| db.in_snapshot(|| work(db))))
    }

    fn run_read(&self, work: Work) -> BoxFuture<'_, Result<AnyValue>> {
        Box::pin(async move {
            let shared = self.0.clone();
            let slot = shared.reader_slots.clone().acquire_owned().await;
            let read = move || {
                let _slot = slot;
                shared.read(work)
            };
            off_runtime::run(read).await
        })
    }

    fn run_write(&self, priority: Priority, work: Work) -> BoxFuture<'_, Result<AnyValue>> {
        Box::pin(async move {
            let reserve = self.0.reserve.clone();
            let span = tracing::Span::current();
            let (write, outcome) = Write::new(Box::new(move |db| {
                let _entered = span.enter();
                match &reserve {
                    // Empty the log at each commit, so that it does not outgrow the released reserve.
                    Some(reserve) if reserve.is_lent() => db.scrub_after_commit(),
                    Some(reserve) => reserve.grow(),
                    None => {}
                }
                db.updating_heads(|| work(db))
            }));
            self.0.writes.send((priority, write)).await.map_err(|_| StoreError::Stopped)?;
            outcome.await.map_err(|_| StoreError::Stopped)?
        })
    }

    /// Runs a deletion. If the disk is nearly full, the reserved space is released meanwhile.
    pub async fn with_reserve<T>(&self, deletion: impl Future<Output = T>) -> T {
        let reserve = self.0.reserve.clone();
        let Some(loan) = off_runtime::run(move || reserve?.lend()).await else {
            return deletion.await;
        };
        // An empty write empties the log. Should it fail, the deletion's own writes will say why.
        let _ = self.write(|_| Ok(())).await;
        let outcome = deletion.await;
        off_runtime::run(move || drop(loan)).await;
        outcome
    }

    pub fn of(&self, user: UserId) -> UserStore {
        UserStore { store: self.clone(), user }
    }

    pub fn world(&self) -> &SharedWorld {
        &self.0.world
    }

    pub fn folder(&self) -> &Path {
        &self.0.folder
    }

    pub(crate) fn writable(&self) -> watch::Receiver<bool> {
        self.0.writable.clone()
    }

    /// Resolves once a job was queued.
    pub async fn jobs_changed(&self) {
        self.0.jobs_changed.notified().await;
    }
}

impl Shared {
    fn read<T>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let idle = self.idle_readers.lock().pop();
        let db = idle.map_or_else(|| self.new_reader(), Ok)?;
        let outcome = work(&db);
        self.idle_readers.lock().push(db);
        outcome
    }

    fn new_reader(&self) -> Result<Db> {
        let db =
            Db::connect(&self.database, self.world.clone(), self.keyring.clone(), &self.folder)?;
        db.connection.prepare_to_read()?;
        Ok(db)
    }
}

/// Takes the folder's lock, which the system releases however the process ends.
pub(crate) fn claim(folder: &Path) -> Result<File> {
    private_file::create_folder(folder)?;
    let path = folder.join(LOCK_FILE);
    let file = File::create(&path).map_err(StoreError::at(&path))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(StoreError::AlreadyServed(folder.to_owned())),
        Err(TryLockError::Error(cause)) => Err(StoreError::File { path, cause }),
    }
}

/// Brings the store to this format, and closes what the last run left open.
fn recover(db: &Db, folder: &Path) -> Result<()> {
    migrations::migrate(db)?;
    blobs::clear_incoming(folder)?;
    db.transaction("BEGIN IMMEDIATE", || {
        db.prepare_master_key()?;
        db.updating_heads(|| db.seal_interrupted())?;
        db.requeue_jobs_except(&[])
    })
}

/// The store, limited to one user's data.
#[derive(Clone)]
pub struct UserStore {
    pub(crate) store: Store,
    user: UserId,
}

impl UserStore {
    pub fn user(&self) -> UserId {
        self.user
    }

    pub fn world(&self) -> &SharedWorld {
        self.store.world()
    }

    pub fn blobs(&self) -> Blobs {
        Blobs::new(self.store.folder(), self.user)
    }

    /// As [`Store::with_reserve`].
    pub async fn with_reserve<T>(&self, deletion: impl Future<Output = T>) -> T {
        self.store.with_reserve(deletion).await
    }

    /// Ids are given out before the commit, so that a turn reaches the engine without a write.
    pub fn new_message_id(&self) -> MessageId {
        MessageId(self.store.0.last_message_id.fetch_add(1, Ordering::Relaxed) + 1)
    }

    pub fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(Space<'_>) -> Result<T> + Send + 'static,
    ) -> Operation<'_, T> {
        let user = self.user;
        self.store.read(move |db| work(db.space(user)))
    }

    pub fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(Space<'_>) -> Result<T> + Send + 'static,
    ) -> Operation<'_, T> {
        let user = self.user;
        self.store.write(move |db| work(db.space(user)))
    }

    /// As [`write`](Self::write), for work that nobody waits for. Other writes go first.
    pub fn write_in_background<T: Send + 'static>(
        &self,
        work: impl FnOnce(Space<'_>) -> Result<T> + Send + 'static,
    ) -> Operation<'_, T> {
        let user = self.user;
        let work = move |db: &Db| work(db.space(user));
        Operation::new(work, |work| self.store.run_write(Priority::Background, work))
    }
}

impl Store {
    /// Accepts the chats as they are now, so that `verify` stops reporting what they have lost.
    pub async fn accept_history(&self) -> Result<()> {
        self.write(|db| db.adopt_history(db.master_key()?)).await
    }
}
