//! A line on the terminal that shows how work goes, once it has taken over a second.

use std::io::{IsTerminal, stderr};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use mofn::{Observer, Progress};

/// Work that ends sooner than this shows nothing.
const QUIET: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Tally {
    /// The current round, counted from 1; 0 until learning starts.
    round: AtomicUsize,
    rules: AtomicUsize,
}

impl Observer for Tally {
    fn progress(&self, step: Progress) {
        match step {
            Progress::Round(round) => {
                self.round.store(round + 1, Relaxed);
                self.rules.store(0, Relaxed);
            }
            Progress::Rule => _ = self.rules.fetch_add(1, Relaxed),
            _ => {}
        }
    }
}

/// Runs `work`, which may report to the observer. `doing` says what it is, as in "reading".
pub fn shown<T>(doing: &str, work: impl FnOnce(&dyn Observer) -> T) -> T {
    let tally = Tally::default();
    let message = || match tally.round.load(Relaxed).checked_sub(1) {
        Some(round) => {
            format!("{doing}: round {round}, {} rules so far", tally.rules.load(Relaxed))
        }
        None => doing.to_owned(),
    };
    with_line(message, || work(&tally))
}

/// Runs `work` under a line that says what `message` last gave.
pub fn with_line<T>(message: impl Fn() -> String + Send, work: impl FnOnce() -> T) -> T {
    if !stderr().is_terminal() {
        return work();
    }
    let (working, done) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})");
            let line = ProgressBar::new_spinner()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            let mut wait = QUIET;
            while done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                line.set_message(message());
                line.tick();
                wait = REFRESH;
            }
            if wait != QUIET {
                line.finish_and_clear();
            }
        });
        let _working = working;
        work()
    })
}
