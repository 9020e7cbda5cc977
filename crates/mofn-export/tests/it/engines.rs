//! Runs SQL scripts in real engines, as programs. `.ci/install-engines` installs them.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use mofn_export::Dialect;

/// Runs each statement of a file in a local Spark, and prints the rows as the other engines do.
const PYSPARK: &str = r#"
import sys
from pyspark.sql import SparkSession
spark = (SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    .config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.sql.session.timeZone", "UTC").getOrCreate())
for statement in open(sys.argv[1], encoding="utf-8", newline="").read().split(";\n")[:-1]:
    for row in spark.sql(statement).collect():
        print(*row, sep="|")
"#;

/// What `command` prints. It must be there, and succeed.
pub fn output(command: &mut Command) -> String {
    result(command).unwrap_or_else(|error| panic!("{error}"))
}

fn result(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().to_owned();
    let done = command.output().unwrap_or_else(|error| panic!("cannot run {program:?}: {error}"));
    if done.status.success() {
        Ok(String::from_utf8(done.stdout).unwrap())
    } else {
        Err(format!("{program:?}: {}", String::from_utf8_lossy(&done.stderr)))
    }
}

/// Whether this process, which made `folder`, runs as root.
pub fn is_root(folder: &Path) -> bool {
    fs::metadata(folder).unwrap().uid() == 0
}

/// The rows that `script` selects, a line each, with `|` between the cells.
pub fn run(dialect: Dialect, script: &str) -> String {
    attempt(dialect, script).unwrap_or_else(|error| panic!("{error}"))
}

/// The same, or the engine's error.
pub fn attempt(dialect: Dialect, script: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file) = (folder.path(), folder.path().join("script.sql"));
    fs::write(&file, script).unwrap();
    let shell = |program| {
        let flags = ["-batch", "-bail", "-list", "-noheader"];
        result(Command::new(program).args(flags).stdin(fs::File::open(&file).unwrap()))
    };
    match dialect {
        Dialect::Sqlite => shell("sqlite3"),
        Dialect::DuckDb => shell("duckdb"),
        Dialect::Spark => {
            result(Command::new("python3").args(["-c", PYSPARK]).arg(&file).current_dir(folder))
        }
        Dialect::Postgres => {
            let server = Postgres::start(folder);
            let mut psql = server.program("psql");
            psql.args([
                "-XAtq",
                "-v",
                "ON_ERROR_STOP=1",
                "-U",
                "test",
                "-d",
                "postgres",
                "-p",
                PORT,
            ]);
            result(psql.arg("-h").arg(folder).arg("-f").arg(&file))
        }
    }
}

/// Only names the socket in the server's own folder: nothing listens on the network.
const PORT: &str = "5432";

/// A throw-away server, which stops when dropped.
struct Postgres<'a> {
    folder: &'a Path,
    programs: PathBuf,
    /// The server refuses to run as root, so root lends the folder to `nobody`.
    lent: bool,
}

impl<'a> Postgres<'a> {
    fn start(folder: &'a Path) -> Self {
        // Debian keeps the server's programs off the path.
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let found =
            versions.map(|v| v.path().join("bin")).filter(|bin| bin.join("initdb").exists());
        let server =
            Self { folder, programs: found.max().unwrap_or_default(), lent: is_root(folder) };
        if server.lent {
            output(Command::new("chown").args(["-R", "nobody"]).arg(folder));
        }
        let flags = ["-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
        output(server.program("initdb").args(flags).args(["-D", "data"]));
        let options = format!("-k {} -p {PORT} -c listen_addresses= -F", folder.display());
        output(
            server
                .program("pg_ctl")
                .args(["start", "-w", "-D", "data", "-l", "log", "-o", &options]),
        );
        server
    }

    fn program(&self, name: &str) -> Command {
        let program = self.programs.join(name);
        let mut command = Command::new(if self.lent { Path::new("runuser") } else { &program });
        if self.lent {
            command.args(["-u", "nobody", "--"]).arg(program);
        }
        command.current_dir(self.folder).env("PGCLIENTENCODING", "UTF8");
        command
    }
}

impl Drop for Postgres<'_> {
    fn drop(&mut self) {
        _ = self.program("pg_ctl").args(["stop", "-m", "immediate", "-D", "data"]).output();
    }
}
