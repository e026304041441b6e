//! A user's files on disk, each under its digest, and so stored once.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use echo_shared::hash::{Digest, RunningDigest};
use tempfile::NamedTempFile;

use crate::{Result, StoreError, UserId, private_file, store::blocking};

const INCOMING: &str = "incoming";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Blob {
    pub digest: Digest,
    pub size: u64,
}

#[derive(Clone)]
pub struct Blobs {
    folder: PathBuf,
    incoming: PathBuf,
}

impl Blobs {
    pub(crate) fn new(data_folder: &Path, user: UserId) -> Self {
        Self {
            folder: data_folder.join("blobs").join(user.to_string()),
            incoming: data_folder.join(INCOMING),
        }
    }

    pub fn path(&self, digest: Digest) -> PathBuf {
        self.folder.join(digest.to_string())
    }

    /// A folder for work in progress, on the same disk. It is emptied at start.
    pub fn scratch_folder(&self) -> &Path {
        &self.incoming
    }

    /// Streams `source` to disk, and returns once it is there to stay.
    pub async fn put(&self, mut source: impl Read + Send + 'static) -> Result<Blob> {
        let blobs = self.clone();
        blocking(move || {
            let failed = StoreError::at(&blobs.incoming);
            let mut file = NamedTempFile::new_in(&blobs.incoming).map_err(&failed)?;
            let blob = copy_and_hash(&mut source, &mut file).map_err(&failed)?;
            private_file::create_folder(&blobs.folder)?;
            private_file::keep(file, &blobs.path(blob.digest))?;
            Ok(blob)
        })
        .await
    }

    pub async fn read(&self, digest: Digest) -> Result<Vec<u8>> {
        let path = self.path(digest);
        tokio::fs::read(&path).await.map_err(StoreError::at(&path))
    }

    /// Blocks.
    pub(crate) fn is_intact(&self, digest: Digest) -> bool {
        File::open(self.path(digest))
            .and_then(|mut file| copy_and_hash(&mut file, &mut io::sink()))
            .is_ok_and(|blob| blob.digest == digest)
    }
}

fn copy_and_hash(source: &mut impl Read, target: &mut impl Write) -> io::Result<Blob> {
    let mut buffer = vec![0; 256 << 10];
    let (mut digest, mut size) = (RunningDigest::default(), 0);
    while let length @ 1.. = source.read(&mut buffer)? {
        digest.update(&buffer[..length]);
        target.write_all(&buffer[..length])?;
        size += length as u64;
    }
    Ok(Blob { digest: digest.finish(), size })
}

pub(crate) fn clear_incoming(data_folder: &Path) -> Result<()> {
    let incoming = data_folder.join(INCOMING);
    if incoming.exists() {
        std::fs::remove_dir_all(&incoming).map_err(StoreError::at(&incoming))?;
    }
    private_file::create_folder(&incoming)
}
