//! A way out of a confinement, for programs that take a proxy: the outbound guard, as one.
//!
//! The proxy's socket file is bound inside. Programs want a port, so a copy of ECHO's own program
//! runs there as their parent, and relays that port to the socket.

use std::{
    ffi::OsString, fs::Permissions, io, os::unix::fs::PermissionsExt, path::PathBuf,
    process::ExitCode, sync::Arc,
};

use echo_arsenal::net::{Outbound, Proxy};
use tempfile::TempDir;
use tokio::{
    net::{TcpListener, TcpStream, UnixStream},
    process::Command,
};

use crate::{
    confine::{Confinement, Isolation, Limits},
    tunnel,
};

/// Inside the confinement, whose loopback is its own.
pub const PROXY_URL: &str = "http://127.0.0.1:3128";
const RELAY_COMMAND: &str = "relay-to-the-guard";
pub(crate) const RELAY: &str = "/run/echo/relay";
pub(crate) const SOCKET: &str = "/run/echo/guard.sock";

#[derive(Clone)]
pub struct Gateways {
    pub isolation: Isolation,
    pub outbound: Arc<Outbound>,
    /// A program that starts with [`run_if_relay`].
    pub relay: PathBuf,
}

/// The way out is open for as long as this is kept.
pub struct Gateway {
    pub proxy: Proxy,
    _folder: TempDir,
}

impl Gateways {
    /// A confinement in which `program` reaches what the guard admits, through [`PROXY_URL`].
    pub fn confine(
        &self,
        program: impl Into<OsString>,
        limits: Limits,
    ) -> io::Result<(Confinement, Gateway)> {
        let folder = private_folder()?;
        let socket = folder.path().join("guard.sock");
        let proxy = Proxy::start(self.outbound.clone(), &socket)?;
        std::fs::set_permissions(&socket, Permissions::from_mode(0o666))?;
        let confinement = self.isolation.confine(RELAY, limits).arg(RELAY_COMMAND).arg(program);
        let confinement = confinement.read_only(&self.relay, RELAY).read_only(socket, SOCKET);
        Ok((confinement, Gateway { proxy, _folder: folder }))
    }
}

/// Not in the data folder, whose path may be too long for a socket.
pub(crate) fn private_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("echo-").permissions(Permissions::from_mode(0o700)).tempdir()
}

/// Is the relay, if this process was started for that. It must come before any setting is read.
pub fn run_if_relay() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    let role = arguments.next().filter(|role| role == RELAY_COMMAND || role == tunnel::COMMAND)?;
    let mut program = Command::new(arguments.next()?);
    program.args(arguments);
    let work = async {
        #[cfg(target_os = "linux")]
        if role == tunnel::COMMAND {
            return tunnel::relay::run(program.into_std()).await;
        }
        relay(program).await
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    Some(runtime.and_then(|runtime| runtime.block_on(work)).unwrap_or_else(|cause| {
        eprintln!("the relay to ECHO's guard failed: {cause}");
        ExitCode::FAILURE
    }))
}

async fn relay(mut program: Command) -> io::Result<ExitCode> {
    let listener = TcpListener::bind(PROXY_URL.trim_start_matches("http://")).await?;
    let mut child = program.spawn()?;
    loop {
        tokio::select! {
            status = child.wait() => {
                return Ok(if status?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
            }
            accepted = listener.accept() => drop(tokio::spawn(pass_on(accepted?.0))),
        }
    }
}

async fn pass_on(mut client: TcpStream) -> io::Result<()> {
    client.set_nodelay(true)?;
    let mut proxy = UnixStream::connect(SOCKET).await?;
    tokio::io::copy_bidirectional(&mut client, &mut proxy).await.map(drop)
}
