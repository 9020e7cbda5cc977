//! Where results and messages go. A file is written whole or not at all.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use anyhow::{Context, Result};
use same_file::Handle;
use tempfile::TempPath;

use crate::exit;

/// What a shell reports for a program that Ctrl-C stopped.
const INTERRUPTED: i32 = 130;

/// The endings by which a file's name promises a format. Any other name may hold anything.
const FORMATS: &str = "arff arrow avro bz2 csv db doc docx duckdb feather gz htm html ipc joblib jpeg \
    jpg json jsonl ndjson ods onnx orc parquet pdf pickle pkl pmml png pq rules sql sqlite svg tab \
    tsv xls xlsb xlsm xlsx xml xz yaml yml zip zst";
/// How many symbolic links are followed, as on Linux.
const LINKS: usize = 40;

/// The files that are being written. Dropping one removes it.
static UNFINISHED: Mutex<Vec<Option<TempPath>>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<Option<TempPath>>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Prints a line on standard error, which may be closed.
pub fn tell(line: impl Display) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Prints notes on standard error, up to a screenful: a wide table may have one for every column.
pub fn notes(notes: impl IntoIterator<Item: Display>) {
    const MOST: usize = 20;
    let mut notes = notes.into_iter();
    notes.by_ref().take(MOST).for_each(|note| tell(format_args!("note: {note}")));
    if let more @ 1.. = notes.count() {
        tell(format_args!("note: and {more} more"));
    }
}

/// Prints `text` on standard output. Unlike `print!`, it does not panic on a closed pipe.
pub fn print(text: &str) -> Result<()> {
    Destination::Standard.write(text)
}

/// A place for a result, checked before the work starts.
pub enum Destination {
    /// Standard output.
    Standard,
    /// A file.
    File(PathBuf),
}

impl Destination {
    /// The file at `path`, or standard output if that is absent or `-`.
    /// It may not be one of the command's `inputs`, its folder must exist, and its name may promise
    /// no format but one of those that the command `writes`.
    pub fn new(path: Option<&Path>, inputs: &[&Path], writes: &[&str]) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self::Standard);
        };
        let ending = ending(path);
        let misnamed = format!("this command writes .{}, not .{ending}", writes.join(" or ."));
        let is_input = |input: &&Path| match input.to_str() {
            Some("-") => Handle::stdin()
                .is_ok_and(|stdin| Handle::from_path(path).is_ok_and(|file| file == stdin)),
            _ => input.is_file() && same_file::is_same_file(input, path).unwrap_or(false),
        };
        let problem = if path.is_file() && inputs.iter().any(is_input) {
            "it is also an input, which would be lost"
        } else if path.is_dir() {
            "it is a folder"
        } else if !folder(path).is_dir() {
            "its folder does not exist"
        } else if FORMATS.split(' ').any(|known| known == ending) && !writes.contains(&&*ending) {
            &misnamed
        } else if descriptor(path).is_some_and(|number| number == "1") {
            return Ok(Self::Standard);
        } else {
            return Ok(Self::File(path.to_owned()));
        };
        Err(exit::usage(format!("cannot write {}: {problem}", path.display())))
    }

    /// Writes all of `text`.
    pub fn write(&self, text: &str) -> Result<()> {
        self.stream(|out| Ok(out.write_all(text.as_bytes())?))
    }

    /// Lets `fill` write in pieces, which are not buffered. A file appears only if it succeeds.
    pub fn stream<T>(&self, fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
        let Self::File(path) = self else {
            let done = fill(&mut io::stdout())?;
            io::stdout().flush()?;
            return Ok(done);
        };
        let cannot = || format!("cannot write {}", path.display());
        let named = |error: anyhow::Error| {
            if error.is::<io::Error>() { error.context(cannot()) } else { error }
        };
        let old = fs::metadata(path).ok();
        // A device, a pipe or a file that the shell has opened must not be replaced.
        if old.as_ref().is_some_and(|old| !old.is_file() || descriptor(path).is_some()) {
            let mut open = File::options().append(true).open(path).with_context(cannot)?;
            return fill(&mut open).map_err(named);
        }
        // Through a link, it is the file linked to that is replaced.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.clone());
        let (mut file, slot) =
            begin(folder(&path), old.map(|old| old.permissions())).with_context(cannot)?;
        let done = fill(&mut file).map_err(named);
        drop(file);
        let mut unfinished = unfinished();
        let temporary = unfinished[slot].take().context("interrupted")?;
        let done = done?;
        temporary.persist(&path).map_err(|error| error.error).with_context(cannot)?;
        Ok(done)
    }
}

/// The extension of `path`, in lower case.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The number of the process's open file that `path` leads to, as `/dev/stderr` and `/dev/fd/3` do.
fn descriptor(path: &Path) -> Option<OsString> {
    let descriptors = fs::canonicalize("/dev/fd").ok()?;
    let next = |path: &PathBuf| Some(folder(path).join(fs::read_link(path).ok()?));
    let mut links = std::iter::successors(Some(path.to_owned()), next).take(LINKS);
    let open = links.find(|path| fs::canonicalize(folder(path)).is_ok_and(|f| f == descriptors))?;
    open.file_name().map(OsString::from)
}

/// `text` as one word of a shell's command line, so that a hint can be pasted.
pub fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "_-+=.,/:%@".contains(c)) && !text.is_empty() {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes a temporary file that a signal will remove, and gives its place among the unfinished.
fn begin(folder: &Path, permissions: Option<fs::Permissions>) -> io::Result<(File, usize)> {
    // Until now there was nothing to remove, so a signal could simply end the program.
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // This fails where a signal is already ignored, as under nohup, which is then left so.
        _ = ctrlc::try_set_handler(|| {
            let mut unfinished = unfinished();
            unfinished.clear();
            std::process::exit(INTERRUPTED);
        });
    });
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut unfinished = unfinished();
    let made =
        tempfile::Builder::new().prefix(".mofn-").make_in(folder, |path| File::create_new(path))?;
    let (file, temporary) = made.into_parts();
    permissions.map(|permissions| file.set_permissions(permissions)).transpose()?;
    unfinished.push(Some(temporary));
    Ok((file, unfinished.len() - 1))
}
