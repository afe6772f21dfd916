//! A private PostgreSQL in a folder of its own, for tests that have to stop their server.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::{Outcome, binary, wait_until};

/// Dropping it stops the server.
pub struct PrivateDatabase(TempDir);

impl PrivateDatabase {
    pub fn new() -> Self {
        // Under root the server runs as another user, who must be able to get there.
        Self(tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir_in("/var/tmp").unwrap())
    }

    pub fn state_dir(&self) -> &Path {
        self.0.path()
    }

    /// Gives its URL.
    pub fn start(&self) -> String {
        let outcome = self.command("start");
        assert_eq!(outcome.code, Some(0), "{outcome:#?}");
        outcome.stdout.trim().to_owned()
    }

    /// An immediate shutdown, after which the server has to recover from its log.
    pub fn crash(&self) {
        let pid_file = self.state_dir().join("postgres/data/postmaster.pid");
        let pid = fs::read_to_string(&pid_file).unwrap().lines().next().unwrap().parse().unwrap();
        kill_process(Pid::from_raw(pid).unwrap(), Signal::QUIT).unwrap();
        wait_until("the server is down", || !pid_file.exists());
    }

    fn command(&self, verb: &str) -> Outcome {
        let mut command = Command::new(binary());
        command.args(["database", verb, "--state-dir"]).arg(self.state_dir()).output().unwrap().into()
    }
}

impl Drop for PrivateDatabase {
    fn drop(&mut self) {
        self.command("stop");
    }
}
